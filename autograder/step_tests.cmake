# One CTest test for each step of each lab, labelled labNN. It runs the grader, which compiles the
# file as it stands, and leaves its score in scores/NN_name/<step>.json under the build folder.
set(GPULAB_GRADE solutions CACHE STRING "What the step tests grade: solutions or students")
set_property(CACHE GPULAB_GRADE PROPERTY STRINGS solutions students)
if(GPULAB_GRADE STREQUAL "solutions")
  set(answers --solutions)
elseif(GPULAB_GRADE STREQUAL "students")
  set(answers "")
else()
  message(FATAL_ERROR "GPULAB_GRADE must be solutions or students, not '${GPULAB_GRADE}'")
endif()

# Steps are read from lab.yaml, not from the folder: a student's spare copy is not a step, and a
# step whose file is missing must fail.
file(GLOB lab_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/labs/*/lab.yaml)
foreach(lab_file IN LISTS lab_files)
  if(NOT lab_file MATCHES "/(([0-9]+)_[A-Za-z0-9_+-]+)/lab.yaml$")
    continue()
  endif()
  set(lab ${CMAKE_MATCH_1})
  set(lab_number ${CMAKE_MATCH_2})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lab_file})
  file(READ ${lab_file} text)
  string(REGEX REPLACE "(^|[ \n])#[^\n]*" "\\1" text "${text}")
  string(REGEX MATCHALL "[ {]id: *[\"']?[0-9]+_[A-Za-z0-9_+-]+" steps "${text}")
  if(NOT steps)
    message(WARNING "${lab_file} has no step, so it gets no test")
  endif()
  list(TRANSFORM steps REPLACE "^.id: *[\"']?" "")
  foreach(step IN LISTS steps)
    add_test(NAME ${lab}/${step}
             COMMAND gpulab grade ${lab} --step ${step} ${answers}
                     --json ${PROJECT_BINARY_DIR}/scores/${lab}/${step}.json)
    set_tests_properties(${lab}/${step} PROPERTIES LABELS lab${lab_number}
                         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
endforeach()
