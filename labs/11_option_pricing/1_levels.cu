// Lab 11, step 1: one launch for each level.
// Set *price, on the device, to the value of the tree's root. `levels` may be 0.
// Check: ./gpulab grade 11 --step 1
#include "common/lab.cuh"
#include "steps.hpp"

__global__ void set_leaves(Tree tree, double* leaves) {
  // TODO: Work out one leaf, with leaf_value from tree.hpp. How many leaves are there?
}

__global__ void step_back(Tree tree, const double* later, double* earlier, int nodes) {
  // TODO: Work out one of the earlier level's `nodes` nodes, with node_value.
}

void price_option(Option option, int levels, double* price, double* scratch) {
  // TODO: Get the option's tree from tree_of, and set its leaves. Then launch step_back once for
  // each level, from one half of `scratch` into the other and back. Where does the root end up?
  LAB_TODO("11.1");  // Delete this line when you begin.
}
