// Lab 10, step 3: keep the data on the device.
// Leave `sound` as baseline.cu would. `scratch` has room for 2 n + 1 floats; n and passes may be 0.
// Check: ./gpulab grade 10 --step 3
#include "common/lab.cuh"
#include "sound.cuh"
#include "steps.hpp"

void polish(float* sound, int n, int passes, float* scratch) {
  // TODO: Launch the same kernels as polish in baseline.cu, with one copy before them and one
  // after. Where is the sound after an odd number of passes, and after an even one?
  LAB_TODO("10.3");  // Delete this line when you begin.
}
