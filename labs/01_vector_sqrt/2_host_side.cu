// Lab 01, step 2: the host side.
// The same job, but `in` and `out` are host arrays, which a kernel cannot reach. n may be 0.
// Return cudaSuccess, or the error of the first CUDA call that fails. Leave nothing allocated.
// Check: ./gpulab grade 01 --step 2
#include "common/lab.cuh"
#include "steps.hpp"

// TODO: Copy your kernel from step 1 here. Each step is a program of its own.

cudaError_t vector_sqrt_host(const double* in, double* out, int n) {
  // TODO: If one of the first four fails, skip to the fifth.
  //   1. Allocate device memory for the input and the output.
  //   2. Copy the input to the device.
  //   3. Launch the kernel, and check the launch.
  //   4. Copy the output to the host.
  //   5. Free what you allocated.
  LAB_TODO("01.2");  // Delete this line when you begin.
  return cudaErrorUnknown;
}
