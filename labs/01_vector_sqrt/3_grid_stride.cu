// Lab 01, step 3: a grid-stride loop.
// The job of step 1, with at most 2048 blocks however large n is.
// Check: ./gpulab grade 01 --step 3
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void sqrt_grid_stride(const double* in, double* out, int n) {
  // TODO: Loop over this thread's elements. The kernel must be right for any grid size, and
  // neighbouring threads must take neighbouring elements in every trip.
}

void vector_sqrt(const double* in, double* out, int n) {
  // TODO: Launch a grid that fills the GPU.
  CUDA_CHECK(cudaGetLastError());
  LAB_TODO("01.3");  // Delete this line when you begin.
}
