// Lab 02, step 4: a histogram with bins in shared memory.
// Set bins[b] to the number of bytes that equal b, for all bin_count (256) bins. The bins start as
// garbage, and n may be 0.
// Check: ./gpulab grade 02 --step 4
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void histogram_shared(const unsigned char* bytes, int n, int* bins) {
  // TODO: Give the block bins of its own in shared memory, and work in three phases.
  //   1. Clear the block's bins.
  //   2. Count the block's share of the bytes into them.
  //   3. Add them to the global bins.
  // What must every thread have finished before any thread starts the next phase?
}

void histogram(const unsigned char* bytes, int n, int* bins) {
  // TODO: Clear the global bins and launch. Every block pays for phase 3, so how many do you want?
  LAB_TODO("02.4");  // Delete this line when you begin.
}
