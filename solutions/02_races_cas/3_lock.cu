// Lab 02, step 3: a lock makes a comparison and two writes act as one.
// The atomics decide whose turn it is. The fences hand the data from one holder to the next.
#include "common/lab.cuh"
#include "steps.hpp"

constexpr int block_size = 128;
constexpr int unlocked = 0;
constexpr int locked = 1;

__device__ void acquire(int* lock) {
  while (atomicCAS(lock, unlocked, locked) != unlocked) {
  }
  __threadfence();  // The reads that follow must not be served from before the lock was taken.
}

__device__ void release(int* lock) {
  __threadfence();  // Whoever sees the lock free must also see this thread's writes.
  atomicExch(lock, unlocked);
}

__global__ void find_peak_kernel(const double* values, int n, double* peak_value, int* peak_index,
                                 int* lock) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const double value = values[i];  // Nobody writes this, so read it without holding others up.

  acquire(lock);
  // Threads get the lock in any order. The rule for ties makes the result the same in all of them.
  if (value > *peak_value || (value == *peak_value && i < *peak_index)) {
    *peak_value = value;
    *peak_index = i;
  }
  release(lock);
}

void find_peak(const double* values, int n, double* peak_value, int* peak_index, int* lock) {
  if (n == 0) return;
  find_peak_kernel<<<ceil_div(n, block_size), block_size>>>(values, n, peak_value, peak_index,
                                                            lock);
  CUDA_CHECK(cudaGetLastError());
}
