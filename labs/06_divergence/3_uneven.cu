// Lab 06, step 3: group uneven work.
// Set out[i] = stretch(keys[i], rounds[i]), where 0 <= rounds[i] < round_limit. n may be 0.
// Check: ./gpulab grade 06 --step 3
#include "common/lab.cuh"
#include "hashes.cuh"
#include "steps.hpp"

__global__ void stretch_grouped(const uint64_t* keys, const int* rounds, uint64_t* out, int n) {
  // TODO: Let the threads of a block swap jobs, so that each warp gets jobs of about one length.
  //   1. Count the block's jobs into a few groups by length. Note this job's number in its group.
  //   2. Work out this job's place in the sorted order, and write its index there.
  //   3. Take the job whose index is in this thread's own place, and do it.
  // Where must the block wait? What does a thread past the end of the array put in?
}

void stretch_keys(const uint64_t* keys, const int* rounds, uint64_t* out, int n, int* scratch) {
  // TODO: Launch stretch_grouped.
  CUDA_CHECK(cudaGetLastError());
  LAB_TODO("06.3");  // Delete this line when you begin.
}
