// Lab 02, step 4: a histogram with a private copy of the bins for each block.
// Global atomics fall from one for each byte to 256 for each block, so few blocks with many bytes
// each are best, as long as they fill the GPU.
#include "common/lab.cuh"
#include "steps.hpp"

constexpr int block_size = 1024;
constexpr int max_blocks = 132 * 2;  // An H100 has 132 multiprocessors; each holds 2 such blocks.

__global__ void histogram_shared(const unsigned char* bytes, int n, int* bins) {
  __shared__ int block_bins[bin_count];

  for (int bin = threadIdx.x; bin < bin_count; bin += blockDim.x) block_bins[bin] = 0;
  __syncthreads();  // No thread counts into a bin that is still to be cleared.

  const int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
    atomicAdd(&block_bins[bytes[i]], 1);  // Still atomic: the block's threads share these bins.
  }
  __syncthreads();  // No thread reads a bin that is still being counted into.

  for (int bin = threadIdx.x; bin < bin_count; bin += blockDim.x) {
    atomicAdd(&bins[bin], block_bins[bin]);
  }
}

void histogram(const unsigned char* bytes, int n, int* bins) {
  CUDA_CHECK(cudaMemset(bins, 0, bin_count * sizeof(int)));
  if (n == 0) return;
  const int blocks = min(ceil_div(n, block_size), max_blocks);
  histogram_shared<<<blocks, block_size>>>(bytes, n, bins);
  CUDA_CHECK(cudaGetLastError());
}
