// Lab 02, step 3: guard a two-word update with a lock.
// Find the largest value and its index; of equal values, the lowest index wins. The pair starts as
// (-INFINITY, -1). *lock starts as 0, which means free, and must end as 0.
// Check: ./gpulab grade 02 --step 3
#include "common/lab.cuh"
#include "steps.hpp"

constexpr int block_size = 128;

__device__ void acquire(int* lock) {
  // TODO: Wait until this thread is the one that holds the lock. It must then see all that the
  // previous holder wrote.
}

__device__ void release(int* lock) {
  // TODO: Make this thread's writes visible, and free the lock.
}

__global__ void find_peak_kernel(const double* values, int n, double* peak_value, int* peak_index,
                                 int* lock) {
  // TODO: While holding the lock, compare this thread's element with the pair, and replace both
  // halves if the element wins.
  LAB_TODO("02.3");  // Delete this line when you begin.
}

void find_peak(const double* values, int n, double* peak_value, int* peak_index, int* lock) {
  if (n == 0) return;
  find_peak_kernel<<<ceil_div(n, block_size), block_size>>>(values, n, peak_value, peak_index,
                                                            lock);
  CUDA_CHECK(cudaGetLastError());
}
