// Lab 09, step 3: constant memory, and when it backfires.
// Set `out` as baseline.cu would. All five arrays are on the device, and n may be 0.
// Check: ./gpulab grade 09 --step 3
#include "common/lab.cuh"
#include "steps.hpp"

// TODO: Bring calibrate_each over from baseline.cu. For each of its two tables, how many different
// addresses does a warp read at once? Put each table where that costs least.

void calibrate(const float* readings, const unsigned char* sensor_of, float* out, int n,
               const float* curve, const float* cubics) {
  // TODO: Fill your constant memory, in every call, and launch one thread for each reading.
  LAB_TODO("09.3");  // Delete this line when you begin.
}
