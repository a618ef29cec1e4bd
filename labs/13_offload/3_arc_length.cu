// Lab 13, step 3: fuse loops that share values between neighbours.
// Set *length to the length of y = √(1 - x²), taken as straight across each step. See arc.c.
// Check: ./gpulab grade 13 --step 3
#include <algorithm>

#include "block_sum.cuh"
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void add_chords(double from, double width, int steps, double* length) {
  // TODO: A chord needs the heights at both ends of its step. Where does a thread get them?
}

void arc_length(double from, double to, int steps, double* length) {
  // TODO: Clear *length and launch the kernel.
  CUDA_CHECK(cudaGetLastError());
  LAB_TODO("13.3");  // Delete this line when you begin.
}
