// Lab 12: the functions that you write. Every pointer comes from cudaMalloc.
// There are `chains` chains of `beads` beads each, and bead b of chain c is element c * beads + b.
// `beads` is from 1 to most_beads. Any other count may be 0. There are at most 2^17 chains, and at
// most 2^23 beads in all.
#pragma once

#include <cuda_runtime.h>

constexpr int most_beads = 256;

// Step 1. Sets forces[i] to the pull of the springs on bead i. It starts as garbage.
void spring_forces(const float2* positions, int chains, int beads, float stiffness, float2* forces);

// Step 2. Sets noise[t * count + i] to the two random numbers of bead i in tick first_tick + t, for
// `count` beads and `ticks` ticks. It starts as garbage, and has at most 2^23 elements, for at most
// 2^17 ticks.
void draw_noise(int count, int first_tick, int ticks, unsigned seed, float2* noise);

// The constants of a simulation. Kernels take the struct by value.
struct Physics {
  float stiffness;  // Of each spring.
  float dt;         // The length of a tick.
  float fade;       // exp(-friction * dt): the part of a velocity that outlasts a tick.
  float jolt;       // sqrt(temperature * (1 - fade * fade)): the size of a random kick.
  unsigned seed;
};

// Steps 3 and 4. Takes the beads through `ticks` ticks, of which the first has the number
// `first_tick`. `table` holds what draw_noise would give for these beads and ticks. It is for the
// baseline, and for your first draft: a finished step draws the same numbers itself, and must also
// work when `table` is null.
void simulate(float2* positions, float2* velocities, int chains, int beads, Physics physics,
              int first_tick, int ticks, const float2* table);
