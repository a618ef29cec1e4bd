// Lab 05, step 4: a tile without bank conflicts.
// Set out[col][row] = in[row][col]. `in` is rows x cols, `out` is cols x rows, and either may be 0.
// Check: ./gpulab grade 05 --step 4
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void transpose_banked(const float* in, float* out, int rows, int cols) {
  // TODO: Start from your step 3. In which bank does each lane's word lie when a warp fills the
  // tile, and when it empties it? Lay the tile out so that all 32 differ both times.
}

void transpose(const float* in, float* out, int rows, int cols) {
  // TODO: Launch one block for each tile.
  LAB_TODO("05.4");  // Delete this line when you begin.
}
