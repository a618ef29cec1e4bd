// Lab 04, step 3: tiles in registers.
// Set C = A B, where A is m x k, B is k x n and C is m x n, all row by row. Any size may be 0.
// Check: ./gpulab grade 04 --step 3
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void matmul_registers(const float* a, const float* b, float* c, int m, int n, int k) {
  // TODO: Start from your step 2. Let 16 x 16 threads compute a 64 x 64 tile of C, with 4 x 4 sums
  // in each thread. For each stretch of 16 along k:
  //   1. Copy 64 x 16 elements of A and 16 x 64 of B into shared tiles, four of each a thread.
  //   2. For each of the 16, read 4 values of A and 4 of B into registers, and add all 16 products.
}

void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  // TODO: Launch one block for each tile of C. A tile is now larger than a block.
  LAB_TODO("04.3");  // Delete this line when you begin.
}
