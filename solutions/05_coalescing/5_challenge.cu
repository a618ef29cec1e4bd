// Lab 05, challenge: ahead of cuBLAS.
// Step 4 wastes no sector and has no bank conflict. What is left is the memory itself, which is
// fastest on long runs of neighbouring addresses. So the tile is wider, and blocks that run at the
// same time write side by side.
#include "common/lab.cuh"
#include "steps.hpp"

constexpr int side = 64;       // A tile is side x side elements.
constexpr int block_rows = 8;  // A block is side x block_rows threads.

__global__ void transpose_wide_tiles(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[side][side + 1];

  // Blocks tend to start in the order of blockIdx.x, which here goes down `in` and so along `out`.
  const int first_row = blockIdx.x * side;
  const int first_col = blockIdx.y * side;
  const int x = threadIdx.x;

  for (int band = 0; band < side; band += block_rows) {
    const int y = band + threadIdx.y;
    const int row = first_row + y;
    const int col = first_col + x;
    if (row < rows && col < cols) tile[y][x] = in[row * cols + col];
  }
  __syncthreads();  // A thread stores elements that other warps have loaded.

  for (int band = 0; band < side; band += block_rows) {
    const int y = band + threadIdx.y;
    const int row = first_row + x;
    const int col = first_col + y;
    if (row < rows && col < cols) out[col * rows + row] = tile[x][y];
  }
}

void transpose(const float* in, float* out, int rows, int cols) {
  if (rows == 0 || cols == 0) return;
  const dim3 block(side, block_rows);
  const dim3 grid(ceil_div(rows, side), ceil_div(cols, side));
  transpose_wide_tiles<<<grid, block>>>(in, out, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}
