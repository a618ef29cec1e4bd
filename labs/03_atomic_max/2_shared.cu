// Lab 03, step 2: one maximum in shared memory for each block.
// Set *result to the largest value, or to INT_MIN if n is 0.
// Check: ./gpulab grade 03 --step 2
#include <climits>

#include "common/lab.cuh"
#include "steps.hpp"

__global__ void reset(int* result) { *result = INT_MIN; }

__global__ void max_by_block(const int* values, int n, int* result) {
  // TODO: Collect the block's maximum in one shared int, then let one thread offer it to *result.
  // Who sets that int first, and when is it final?
}

void find_max(const int* values, int n, int* result) {
  reset<<<1, 1>>>(result);
  // TODO: Launch max_by_block.
  CUDA_CHECK(cudaGetLastError());
  LAB_TODO("03.2");  // Delete this line when you begin.
}
