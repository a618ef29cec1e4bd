// Lab 07: the functions that you write. Every pointer comes from cudaMalloc.
// A body is a float4: its position in x, y and z, and its mass in w. Any count may be 0, and the
// softening is at least 0.001.
#pragma once

#include <cuda_runtime.h>

// Steps 1, 2 and 4. Sets x, y and z of accelerations[i] to the pull of all m sources on target i,
// for each of the n targets. It starts as garbage, and its w does not matter.
// `targets` and `sources` may be the same array. n and m are at most 131,072 each, and n * m is no
// more than 2^25.
void accelerate(const float4* targets, int n, const float4* sources, int m, float softening,
                float4* accelerations);

// Step 3. Moves n bodies under each other's gravity through `ticks` leapfrog ticks of length dt.
// Masses stay as they are, and a velocity's w does not matter.
// `scratch` has room for n float4s, and starts as garbage. n is at most 4,096.
void simulate(float4* bodies, float4* velocities, int n, float softening, float dt, int ticks,
              float4* scratch);
