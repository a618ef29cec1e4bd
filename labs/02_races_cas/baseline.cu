// Lab 02, baseline of step 4: every thread of the grid adds to the same 256 bins in global memory.
#include "common/lab.cuh"
#include "steps.hpp"

constexpr int block_size = 256;

__global__ void histogram_global(const unsigned char* bytes, int n, int* bins) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[bytes[i]], 1);
}

void histogram(const unsigned char* bytes, int n, int* bins) {
  CUDA_CHECK(cudaMemset(bins, 0, bin_count * sizeof(int)));
  if (n == 0) return;
  histogram_global<<<ceil_div(n, block_size), block_size>>>(bytes, n, bins);
  CUDA_CHECK(cudaGetLastError());
}
