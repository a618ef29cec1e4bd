// Lab 07, challenge (optional, no points): close to the limit of the arithmetic units.
// Set accelerations[i] to the pull of all m sources on target i. Either count may be 0.
// Check: ./gpulab grade 07 --step 4
#include "common/lab.cuh"
#include "steps.hpp"

void accelerate(const float4* targets, int n, const float4* sources, int m, float softening,
                float4* accelerations) {
  // TODO: Start from your step 2. Get a pair down to 13 instructions, give each thread several
  // targets, and then split the sources among blocks.
  LAB_TODO("07.4");  // Delete this line when you begin.
}
