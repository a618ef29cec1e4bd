// Lab 11, step 2: many levels for each launch.
// Set *price, on the device, to the value of the tree's root. `levels` may be 0.
// Check: ./gpulab grade 11 --step 2
#include "common/lab.cuh"
#include "steps.hpp"

// TODO: Bring set_leaves over from step 1.

// From a level of `nodes` nodes in `later`, works out the level `depth` before it in `earlier`.
__global__ void leap_back(Tree tree, const double* later, int nodes, int depth, double* earlier) {
  // TODO: 1. Copy the block's tile of `later` into shared memory.
  //       2. Go back `depth` levels there. Each leaves one node fewer.
  //       3. Write out the nodes that are left.
  // Where must the next block's tile start, so that the results have no gap?
}

void price_option(Option option, int levels, double* price, double* scratch) {
  // TODO: As in step 1, but with many levels for each launch. The last launch may have fewer.
  LAB_TODO("11.2");  // Delete this line when you begin.
}
