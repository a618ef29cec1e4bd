// Lab 05, challenge (optional, no points): ahead of cuBLAS.
// Set out[col][row] = in[row][col], where `in` is rows x cols. Either size may be 0.
// Check: ./gpulab grade 05 --step 5
#include "common/lab.cuh"
#include "steps.hpp"

void transpose(const float* in, float* out, int rows, int cols) {
  // TODO: Start from your step 4. Widen the tile, and think about the order in which blocks start.
  LAB_TODO("05.5");  // Delete this line when you begin.
}
