// Lab 09, step 1: place a kernel on the roofline.
// Work out the peaks of `gpu`, and the least time for the kernel of iterate.cuh. Launch nothing.
// Check: ./gpulab grade 09 --step 1
#include "common/lab.cuh"
#include "steps.hpp"

Roofline place(Gpu gpu, int n, int rounds) {
  Roofline roofline = {};
  // TODO: 1. From the properties, find the two peaks and the ridge.
  //       2. Count the kernel's flops and bytes, and find its intensity and its least time.
  // These products are too large for an int.
  LAB_TODO("09.1");  // Delete this line when you begin.
  return roofline;
}
