cmake_minimum_required(VERSION 3.25)
project(gpulab VERSION 0.1.0 LANGUAGES CXX)

option(GPULAB_BUILD_TESTS "Build the project's own tests" ON)
option(GPULAB_BUILD_BENCHMARKS "Build the project's benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow)

# nvcc is run by the grader, not by CMake, so CUDA is not enabled as a language.
find_package(CUDAToolkit REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
# yaml-cpp before 0.8 exports its target without a namespace.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

enable_testing()
if(GPULAB_BUILD_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()
if(GPULAB_BUILD_BENCHMARKS)
  find_package(benchmark REQUIRED)
endif()

add_subdirectory(simulator)
add_subdirectory(autograder)
