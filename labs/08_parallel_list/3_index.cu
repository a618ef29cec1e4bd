// Lab 08, step 3: build the index by list ranking.
// Set order[p] to the slot of the element at position p. Leave the list as it is.
// Check: ./gpulab grade 08 --step 3
#include "common/lab.cuh"
#include "steps.hpp"

void build_index(List list, int* order, Scratch scratch) {
  // TODO: Write and launch kernels, each with a thread for every slot below list.used:
  //   1. Give each node a target and a distance. What suits the anchor, and a free slot?
  //   2. Jump, one launch for each round, until every target is the anchor.
  //   3. Turn each live node's distance into its position.
  LAB_TODO("08.3");  // Delete this line when you begin.
}
