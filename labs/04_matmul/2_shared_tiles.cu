// Lab 04, step 2: tiles in shared memory.
// Set C = A B, where A is m x k, B is k x n and C is m x n, all row by row. Any size may be 0.
// Check: ./gpulab grade 04 --step 2
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void matmul_tiled(const float* a, const float* b, float* c, int m, int n, int k) {
  // TODO: A block computes one square tile of C, 16 or 32 wide. For each stretch of k:
  //   1. Each thread copies one element of A and one of B into the block's two shared tiles.
  //   2. Each thread adds its row of the A tile times its column of the B tile to its sum.
  // What goes into a tile where it overhangs the matrix? Where must the block wait?
}

void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  // TODO: Launch one block for each tile of C.
  LAB_TODO("04.2");  // Delete this line when you begin.
}
