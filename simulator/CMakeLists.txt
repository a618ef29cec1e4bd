add_library(gpulab_simulator STATIC finding.cpp counters.cpp)
target_include_directories(gpulab_simulator PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(gpulab_simulator PRIVATE fmt::fmt yaml-cpp::yaml-cpp Threads::Threads)
