// Lab 10, given: the tiled matrix product, for square matrices.
#pragma once

#include "common/lab.cuh"

constexpr int tile = 16;

__global__ void product(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int col = blockIdx.x * tile + x;
  const int row = blockIdx.y * tile + y;

  float sum = 0.0f;
  for (int start = 0; start < n; start += tile) {
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0.0f;
    b_tile[y][x] = start + y < n && col < n ? b[(start + y) * n + col] : 0.0f;
    __syncthreads();
    for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

// Starts C = A B, and returns without waiting for it. All three are on the device, and n > 0.
inline void launch_product(const float* a, const float* b, float* c, int n) {
  const dim3 grid(ceil_div(n, tile), ceil_div(n, tile));
  product<<<grid, dim3(tile, tile)>>>(a, b, c, n);
  CUDA_CHECK(cudaGetLastError());
}
