// Lab 08, step 7: move to a larger pool.
// Make `larger` the same list as `list`. Its counts are set, and its arrays hold garbage.
// Check: ./gpulab grade 08 --step 7
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void copy_pool(List list, List larger) {
  // TODO: What does list.hpp promise about each array? Make that true of this thread's entries.
}

void grow(List list, List larger) {
  // TODO: Launch enough threads.
  CUDA_CHECK(cudaGetLastError());
  LAB_TODO("08.7");  // Delete this line when you begin.
}
