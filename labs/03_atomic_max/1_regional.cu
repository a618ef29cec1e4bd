// Lab 03, step 1: regional maxima.
// Set *result to the largest value, or to INT_MIN if n is 0. Element i belongs to region
// i % regions. Find each region's maximum, then the maximum of those.
// Check: ./gpulab grade 03 --step 1
#include <climits>

#include "common/lab.cuh"
#include "steps.hpp"

constexpr int regions = 8;  // TODO: Get it right with 8 and note the time. Then experiment.

// In global memory. It keeps its contents from one call of find_max to the next.
__device__ int regional_max[regions];

__global__ void reset(int* result) {
  // TODO: Give every region, and the result, a start that any value can beat or equal.
}

__global__ void max_by_region(const int* values, int n) {
  // TODO: Offer this thread's element to its region.
}

__global__ void merge_regions(int* result) {
  // TODO: Offer this thread's region to the result.
}

void find_max(const int* values, int n, int* result) {
  // TODO: Launch the three kernels. Each starts only when the one before it has finished.
  LAB_TODO("03.1");  // Delete this line when you begin.
}
