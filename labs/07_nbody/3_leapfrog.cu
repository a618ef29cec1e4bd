// Lab 07, step 3: leapfrog on the device.
// Take the bodies and their velocities through `ticks` ticks of kick, drift, kick. n and ticks may
// be 0. `scratch` has room for n float4s.
// Check: ./gpulab grade 07 --step 3
#include "common/lab.cuh"
#include "steps.hpp"

// TODO: Bring your kernel over from step 2. The bodies are both its targets and its sources.

// TODO: Write the kick, which changes velocities, and the drift, which changes positions. Which of
// them may share a kernel with the gravity, and which must not?

void simulate(float4* bodies, float4* velocities, int n, float softening, float dt, int ticks,
              float4* scratch) {
  // TODO: Queue the launches of all the ticks, with no copy and no waiting between them. Work out
  // gravity only once for each set of positions.
  LAB_TODO("07.3");  // Delete this line when you begin.
}
