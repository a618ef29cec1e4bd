add_custom_command(
  OUTPUT kernels.ptx
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${GPULAB_CUDA_HOST_COMPILER} -std=c++17
          -arch=compute_90 -lineinfo -ptx ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o kernels.ptx
  DEPENDS kernels.cu
  VERBATIM)
add_executable(simulator_benchmark kernels.ptx oclgrind.cpp simulator_benchmark.cpp workloads.cpp)
target_link_libraries(simulator_benchmark PRIVATE gpulab_simulator benchmark::benchmark fmt::fmt)

# Without OpenCL, the comparisons with Oclgrind say so and the rest still run.
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(opencl_product opencl_product.cpp)
  target_link_libraries(opencl_product PRIVATE OpenCL::OpenCL)
  add_dependencies(simulator_benchmark opencl_product)
endif()
