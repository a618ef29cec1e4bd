// Lab 05, step 3: transpose through a shared tile.
// Set out[col][row] = in[row][col]. `in` is rows x cols, `out` is cols x rows, and either may be 0.
// Check: ./gpulab grade 05 --step 3
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void transpose_tiled(const float* in, float* out, int rows, int cols) {
  // TODO: A block of 32 x 8 threads moves one 32 x 32 tile, four elements to a thread.
  //   1. Copy the tile into shared memory, with each warp along a row of `in`.
  //   2. Copy it out again, with each warp along a row of `out`.
  // Where in `out` does this block's tile lie? Which sizes guard the load, and which the store?
}

void transpose(const float* in, float* out, int rows, int cols) {
  // TODO: Launch one block for each tile.
  LAB_TODO("05.3");  // Delete this line when you begin.
}
