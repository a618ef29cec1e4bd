// Lab 08, step 1: the prefix sum.
// Set out[i] to the sum of the elements before in[i], for i from 0 to n. That is n + 1 outputs.
// Check: ./gpulab grade 08 --step 1
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void scan_tiles(const int* in, int* out, int n, int* tile_totals) {
  // TODO: Scan this block's tile as if it were the whole array, and note the tile's total.
  // What does a thread past the end bring to the sum?
}

__global__ void add_tile_starts(int* out, int n, const int* tile_starts) {
  // TODO: Add what all earlier tiles hold to this thread's output.
}

void prefix_sum(const int* in, int* out, int n, int* spare) {
  // TODO: Scan the tiles, then their totals, and add those back. `spare` has n + 1 ints.
  // What if there are more totals than fit in one tile?
  LAB_TODO("08.1");  // Delete this line when you begin.
}
