# Finds nvcc and sets GPULAB_CUDA_HOST_COMPILER, the compiler to give it with -ccbin.
# nvcc is run by the grader, not by CMake, so CUDA is not enabled as a language.
find_package(CUDAToolkit 12 REQUIRED)

function(gpulab_check_host_compiler result compiler)
  execute_process(
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -ccbin "${compiler}" -std=c++17
            -c "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe/kernel.cu" -o probe.o
    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/CMakeFiles"
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    message(STATUS "nvcc does not work with ${compiler}:\n${output}")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Each nvcc refuses compilers newer than itself, which often includes the system's default.
find_program(GPULAB_CUDA_HOST_COMPILER
  NAMES "${CMAKE_CXX_COMPILER}" g++-15 g++-14 g++-13 g++-12
  VALIDATOR gpulab_check_host_compiler
  DOC "The host compiler that nvcc uses")
if(NOT GPULAB_CUDA_HOST_COMPILER)
  message(FATAL_ERROR "nvcc ${CUDAToolkit_VERSION} works with no g++ on this machine. "
                      "./gpulab installs one that fits; see docs/setup.md.")
endif()
