// Lab 08, step 6: erase by predicate, with no index.
// Erase each element for which erasure.removes(value) holds: unlink it, mark it as not live, and
// push its slot on the stack in any order. Return how many there were.
// Check: ./gpulab grade 08 --step 6
#include "common/lab.cuh"
#include "slow_prefix_sum.cuh"
#include "steps.hpp"

int erase_if(List list, Erasure erasure, Scratch scratch) {
  // TODO: Write and launch kernels, each with a thread for every slot below list.used:
  //   1. Find the nodes to erase, give each a place on the stack, and fetch their total.
  //   2. For each of them, find the first survivor after it. A run may be the whole list.
  //   3. Fix the links that lead to erased nodes. Is the anchor's among them?
  LAB_TODO("08.6");  // Delete this line when you begin.
  return 0;
}
