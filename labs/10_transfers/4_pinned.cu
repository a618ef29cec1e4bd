// Lab 10, step 4: pinned memory.
// Leave `sound`, which is on the device, as baseline.cu would. n and rounds may be 0.
// Check: ./gpulab grade 10 --step 4
#include "common/lab.cuh"
#include "sound.cuh"
#include "steps.hpp"

void edit_live(float* sound, int n, const Edit* edits, int rounds) {
  // TODO: Start from edit_live in baseline.cu, and keep all of its copies. Give the plug-in a
  // buffer that the device can reach by itself.
  LAB_TODO("10.4");  // Delete this line when you begin.
}
