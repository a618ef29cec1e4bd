// Lab 02, step 2: build the atomic that CUDA lacks, a maximum of floats, from atomicCAS.
// *result starts as -INFINITY. The values may all be negative; none is NaN.
// Check: ./gpulab grade 02 --step 2
#include "common/lab.cuh"
#include "steps.hpp"

constexpr int block_size = 256;

// Raises *target to `value`, if that is larger. Any number of threads may call it at once.
__device__ void atomic_max_float(float* target, float value) {
  // TODO: Guess what *target holds, and try to swap `value` in. What does a failed swap tell you?
  // When can you stop without a swap?
  LAB_TODO("02.2");  // Delete this line when you begin.
}

__global__ void float_max_kernel(const float* values, int n, float* result) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomic_max_float(result, values[i]);
}

void float_max(const float* values, int n, float* result) {
  if (n == 0) return;
  float_max_kernel<<<ceil_div(n, block_size), block_size>>>(values, n, result);
  CUDA_CHECK(cudaGetLastError());
}
