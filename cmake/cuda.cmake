# Finds nvcc and sets GPULAB_CUDA_HOST_COMPILER, the compiler to give it with -ccbin.
# nvcc is run by the grader, not by CMake, so CUDA is not enabled as a language.
find_package(CUDAToolkit 12 REQUIRED)

# Each nvcc refuses compilers newer than itself, which often includes the system's default.
function(gpulab_find_host_compiler)
  foreach(name IN ITEMS "${CMAKE_CXX_COMPILER}" g++-15 g++-14 g++-13 g++-12)
    unset(compiler)
    find_program(compiler "${name}" NO_CACHE)
    if(NOT compiler)
      continue()
    endif()
    execute_process(
      COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -ccbin "${compiler}" -std=c++17
              -c "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe/kernel.cu" -o probe.o
      WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/CMakeFiles"
      RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(status EQUAL 0)
      set(GPULAB_CUDA_HOST_COMPILER "${compiler}" CACHE FILEPATH "The compiler that nvcc uses" FORCE)
      return()
    endif()
    string(APPEND failures "\nWith ${compiler}:\n${output}")
  endforeach()
  message(FATAL_ERROR "nvcc ${CUDAToolkit_VERSION} works with no g++ on this machine. "
                      "./gpulab installs one that fits; see docs/setup.md.${failures}")
endfunction()

if(NOT GPULAB_CUDA_HOST_COMPILER)
  gpulab_find_host_compiler()
endif()
