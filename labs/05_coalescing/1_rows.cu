// Lab 05, step 1: repair a strided kernel.
// Set each element of `out` to that of `in` minus the mean of its row. Either size may be 0.
// Check: ./gpulab grade 05 --step 1
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void center_by_warp(const float* in, float* out, int rows, int cols) {
  // TODO: Start from baseline_rows.cu, and give each row to a whole warp.
  //   1. The lanes walk along the row side by side, each with a sum of its own.
  //   2. They combine their sums, so that every lane knows the mean.
  //   3. They walk along the row again, and store.
}

void center_rows(const float* in, float* out, int rows, int cols) {
  // TODO: Launch one warp for each row. How many rows does a block take?
  LAB_TODO("05.1");  // Delete this line when you begin.
}
