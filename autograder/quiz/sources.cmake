target_sources(gpulab_autograder PRIVATE
  quiz/copied_files.cpp
  quiz/normal_form.cpp
  quiz/tokens.cpp
)
if(GPULAB_BUILD_TESTS)
  add_subdirectory(quiz/tests)
endif()
