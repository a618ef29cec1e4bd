// Lab 06, baseline of step 1: thread i takes word i, so every warp has all four kinds of field.
#include "common/lab.cuh"
#include "hashes.cuh"
#include "steps.hpp"

constexpr int block_size = 256;

__global__ void hash_by_lane(const uint32_t* words, uint32_t* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = hash_field(i % 4, words[i]);
}

void hash_fields(const uint32_t* words, uint32_t* out, int n) {
  if (n > 0) hash_by_lane<<<ceil_div(n, block_size), block_size>>>(words, out, n);
  CUDA_CHECK(cudaGetLastError());
}
