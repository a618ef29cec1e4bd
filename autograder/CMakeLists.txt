# Linked into students' programs, beside either CUDA runtime.
add_library(gpulab_harness STATIC harness/harness.cpp)
target_include_directories(gpulab_harness PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(gpulab_harness SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(gpulab_harness PRIVATE -O2 -g0) # It relies on a tail call.
set_target_properties(gpulab_harness PROPERTIES GPULAB_NO_SANITIZE ON)

if(TARGET CUDA::cudart_static)
  get_target_property(cuda_runtime CUDA::cudart_static IMPORTED_LOCATION)
else()
  get_target_property(cuda_runtime CUDA::cudart IMPORTED_LOCATION)
endif()
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS REPLACE "(.+)" "R\"path(\\1)path\""
     OUTPUT_VARIABLE cuda_include_literals)
list(JOIN cuda_include_literals ", " cuda_include_literals)
include(GNUInstallDirs)
file(RELATIVE_PATH installed_data "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/gpulab")
configure_file(compile/build_settings.cpp.in build_settings.cpp.in @ONLY)
file(GENERATE OUTPUT build_settings.cpp INPUT ${CMAKE_CURRENT_BINARY_DIR}/build_settings.cpp.in)

add_library(gpulab_autograder STATIC
  ${CMAKE_CURRENT_BINARY_DIR}/build_settings.cpp
  authoring/checks.cpp
  authoring/file_set.cpp
  authoring/handout.cpp
  authoring/hidden_files.cpp
  authoring/lab_files.cpp
  authoring/leaks.cpp
  authoring/manifest.cpp
  authoring/new_lab.cpp
  authoring/size_limits.cpp
  authoring/update.cpp
  authoring/verification.cpp
  authoring/words.cpp
  backend/arena.cpp
  backend/gpu.cpp
  backend/host_writes.cpp
  backend/input_relay.cpp
  backend/program.cpp
  backend/step_program.cpp
  backend/submitted_code.cpp
  commands/calibrate.cpp
  commands/candidates.cpp
  commands/doctor.cpp
  commands/class.cpp
  commands/class_worker.cpp
  commands/explain.cpp
  commands/grade.cpp
  commands/gradescope.cpp
  commands/handout.cpp
  commands/hint.cpp
  commands/init.cpp
  commands/list.cpp
  commands/new_lab.cpp
  commands/option.cpp
  commands/reset.cpp
  commands/run.cpp
  commands/submit.cpp
  commands/update.cpp
  commands/verify.cpp
  commands/watch.cpp
  compile/build_queue.cpp
  compile/cache.cpp
  compile/compiler.cpp
  compile/installation.cpp
  compile/nvcc_flags.cpp
  compile/own_libraries.cpp
  compile/source_scan.cpp
  compile/stage.cpp
  compile/tool_output.cpp
  compile/toolchain.cpp
  compile/toolchain_search.cpp
  confinement/bubblewrap.cpp
  confinement/call_filter.cpp
  confinement/confinement.cpp
  confinement/landlock.cpp
  confinement/paths.cpp
  confinement/separate_user.cpp
  confinement/spare_user.cpp
  course/cases.cpp
  course/choices.cpp
  course/counter_rules.cpp
  course/header_bans.cpp
  course/hints.cpp
  course/load.cpp
  course/location.cpp
  course/selection.cpp
  course/simulated_device.cpp
  course/skeleton.cpp
  course/step_data.cpp
  course/step_digest.cpp
  course/step_sources.cpp
  course/thresholds.cpp
  course/yaml_entry.cpp
  course/yaml_typing.cpp
  gradescope/results.cpp
  gradescope/runner.cpp
  gradescope/settings.cpp
  grading/calibration.cpp
  grading/case_run.cpp
  grading/case_runner.cpp
  grading/copies.cpp
  grading/grader.cpp
  grading/hidden_cases.cpp
  grading/on_gpu.cpp
  grading/on_simulator.cpp
  grading/output_comparison.cpp
  grading/result.cpp
  grading/rules.cpp
  grading/step_build.cpp
  grading/step_grader.cpp
  grading/time_checks.cpp
  grading/useful_work.cpp
  headers/allowed_headers.cpp
  headers/given_files.cpp
  headers/includes.cpp
  headers/step_source.cpp
  learner/advice.cpp
  learner/editor.cpp
  learner/hint_choice.cpp
  learner/own_work.cpp
  learner/progress.cpp
  learner/saves.cpp
  report/copies_report.cpp
  report/json_parts.cpp
  report/json_report.cpp
  report/layout.cpp
  report/profile_report.cpp
  report/report_file.cpp
  report/terminal.cpp
  report/text_report.cpp
  system/archive.cpp
  system/csv.cpp
  system/digest.cpp
  system/encoding.cpp
  system/files.cpp
  system/interrupt.cpp
  system/line_input.cpp
  system/named_lock.cpp
  system/process.cpp
  system/programs.cpp
  system/text.cpp
  system/watchdog.cpp
)
target_include_directories(gpulab_autograder SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(gpulab_autograder
  PUBLIC gpulab_simulator fmt::fmt Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp ${CMAKE_DL_LIBS})
# The autograder spends its time waiting for compilers and the simulator, and this builds faster.
target_compile_options(gpulab_autograder PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)

include(classroom/sources.cmake)
include(quiz/sources.cmake)
include(report/html/sources.cmake)
include(written/sources.cmake)

find_package(LibArchive)
if(LibArchive_FOUND)
  target_link_libraries(gpulab_autograder PRIVATE LibArchive::LibArchive)
  set_property(SOURCE system/archive.cpp PROPERTY COMPILE_DEFINITIONS GPULAB_HAS_LIBARCHIVE)
endif()

# Only these know every command, so that the autograder does not depend on offload/.
add_library(gpulab_commands STATIC commands/completion.cpp commands/subcommand.cpp)
target_link_libraries(gpulab_commands PUBLIC gpulab_autograder PRIVATE gpulab_offload)
target_compile_options(gpulab_commands PRIVATE -O0)

add_executable(gpulab main.cpp)
target_link_libraries(gpulab PRIVATE gpulab_commands CLI11::CLI11)
target_compile_options(gpulab PRIVATE -O0)
set_target_properties(gpulab PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(gpulab gpulab_harness gpulab_runtime)

include(step_tests.cmake)
if(GPULAB_BUILD_TESTS)
  add_subdirectory(tests)
  add_subdirectory(tests/html)
  add_subdirectory(authoring/tests)
  add_subdirectory(classroom/tests)
  add_subdirectory(confinement/tests)
  add_subdirectory(gradescope/tests)
endif()
if(GPULAB_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
