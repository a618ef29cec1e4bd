// kind: hang
// The first block that finds no seat left returns without releasing the spin lock, so the remaining
// blocks spin for ever.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void book_seat(int* lock, int* taken, int* booked, int seats) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) {  // <-- here
  }
  __threadfence();
  if (*taken == seats) {
#ifdef FIXED
    __threadfence();
    atomicExch(lock, 0);
#endif
    return;  // <-- here
  }
  *taken += 1;
  booked[blockIdx.x] = 1;
  __threadfence();
  atomicExch(lock, 0);
}

int main() {
  const int blocks = 8, seats = 5;
  std::vector<int> booked(blocks, -1);
  int *d_lock, *d_taken, *d_booked;
  cudaMalloc(&d_lock, sizeof(int));
  cudaMalloc(&d_taken, sizeof(int));
  cudaMalloc(&d_booked, blocks * sizeof(int));
  cudaMemset(d_lock, 0, sizeof(int));
  cudaMemset(d_taken, 0, sizeof(int));
  cudaMemset(d_booked, 0, blocks * sizeof(int));
  book_seat<<<blocks, 32>>>(d_lock, d_taken, d_booked, seats);
  cudaMemcpy(booked.data(), d_booked, blocks * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_lock);
  cudaFree(d_taken);
  cudaFree(d_booked);
  int winners = 0;
  for (int b : booked) winners += b;
  bool good = winners == seats;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
