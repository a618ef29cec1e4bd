// Lab 01: the functions that you write. In both, n is from 0 to 2^23 and no in[i] is negative.
#pragma once

#include <cuda_runtime.h>

// Steps 1 and 3. Sets out[i] = sqrt(in[i]) for every i below n. Both arrays are on the device.
void vector_sqrt(const double* in, double* out, int n);

// Step 2. The same job, but both arrays are on the host, and `out` is complete on return.
// Returns cudaSuccess, or the error of the first CUDA call that failed. Either way, it leaves no
// device memory allocated.
cudaError_t vector_sqrt_host(const double* in, double* out, int n);
