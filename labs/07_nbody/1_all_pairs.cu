// Lab 07, step 1: all pairs in one launch.
// Set accelerations[i] to the softened pull of all m sources on target i. n and m may be 0.
// Check: ./gpulab grade 07 --step 1
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void gravity(const float4* targets, int n, const float4* sources, int m, float softening,
                        float4* accelerations) {
  // TODO: Take one target, and add up the pulls of all the sources on it. What does the thread need
  // to load only once, and what to store only once?
}

void accelerate(const float4* targets, int n, const float4* sources, int m, float softening,
                float4* accelerations) {
  // TODO: Launch one thread for each target.
  CUDA_CHECK(cudaGetLastError());
  LAB_TODO("07.1");  // Delete this line when you begin.
}
