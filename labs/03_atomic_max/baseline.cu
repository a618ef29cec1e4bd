// Lab 03, baseline: every thread offers its value to one word of global memory.
#include <climits>

#include "common/lab.cuh"
#include "steps.hpp"

constexpr int block_size = 256;

// cudaMemset sets bytes, and INT_MIN is not one byte four times over.
__global__ void reset(int* result) { *result = INT_MIN; }

__global__ void max_global(const int* values, int n, int* result) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMax(result, values[i]);
}

void find_max(const int* values, int n, int* result) {
  reset<<<1, 1>>>(result);
  if (n > 0) max_global<<<ceil_div(n, block_size), block_size>>>(values, n, result);
  CUDA_CHECK(cudaGetLastError());
}
