// Lab 08, step 2: read by position. With the index, no link is followed.
#include "common/lab.cuh"
#include "steps.hpp"

constexpr int block_size = 256;

__global__ void gather(List list, const int* order, const int* positions, int count, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const int position = positions == nullptr ? i : positions[i];
  out[i] = list.values[order[position]];
}

void read_at(List list, const int* order, const int* positions, int count, int* out) {
  if (count == 0) return;
  gather<<<ceil_div(count, block_size), block_size>>>(list, order, positions, count, out);
  CUDA_CHECK(cudaGetLastError());
}
