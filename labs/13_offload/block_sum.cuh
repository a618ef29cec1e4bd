// Lab 13, given: the block reduction that gpulab offload writes, cut down to a sum of doubles.
#pragma once

// Adds the values of all the block's threads to *total. Every thread must call it, and their number
// must be a power of two.
__device__ inline void add_block_sum(double value, double* total) {
  __shared__ double values[1024];
  values[threadIdx.x] = value;
  for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
    __syncthreads();  // The values of the round before are all there.
    if (threadIdx.x % (2 * gap) == 0) values[threadIdx.x] += values[threadIdx.x + gap];
  }
  if (threadIdx.x == 0) atomicAdd(total, values[0]);
}
