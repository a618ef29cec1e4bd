add_executable(grading_benchmark grading_benchmark.cpp)
target_link_libraries(grading_benchmark PRIVATE gpulab_autograder benchmark::benchmark)
add_dependencies(grading_benchmark gpulab)

add_executable(class_benchmark class_benchmark.cpp made_up_class.cpp)
target_link_libraries(class_benchmark PRIVATE gpulab_autograder benchmark::benchmark
                                              nlohmann_json::nlohmann_json)
target_compile_options(class_benchmark PRIVATE -O0) # It only waits for gpulab.
add_dependencies(class_benchmark gpulab)

add_executable(confinement_benchmark confinement_benchmark.cpp)
target_link_libraries(confinement_benchmark PRIVATE gpulab_autograder benchmark::benchmark)
target_compile_options(confinement_benchmark PRIVATE -O0) # It only waits for processes.
