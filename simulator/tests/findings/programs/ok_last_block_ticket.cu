// kind: none
// Blocks publish partial sums with __threadfence and an atomic ticket, and all threads of the block
// with the last ticket read them.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

constexpr int BLOCK = 64;

__device__ int block_sum(int value, int* scratch) {
  int t = threadIdx.x;
  scratch[t] = value;
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) scratch[t] += scratch[t + half];
  }
  return t == 0 ? scratch[0] : 0;
}

__global__ void grid_sum(const int* in, int* partial, unsigned* tickets, int* total) {
  __shared__ int scratch[BLOCK];
  __shared__ bool last;
  int sum = block_sum(in[blockIdx.x * BLOCK + threadIdx.x], scratch);
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = sum;
    __threadfence();
    last = atomicAdd(tickets, 1u) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!last) return;
  sum = block_sum(threadIdx.x < gridDim.x ? partial[threadIdx.x] : 0, scratch);
  if (threadIdx.x == 0) *total = sum;
}

int main() {
  const int blocks = 16, n = blocks * BLOCK;
  std::vector<int> in(n);
  int want = 0, total = -1, *d_in, *d_partial, *d_total;
  for (int i = 0; i < n; ++i) {
    in[i] = 1 + i % 29;
    want += in[i];
  }
  unsigned* d_tickets;
  cudaMalloc(&d_in, n * sizeof(int));
  cudaMalloc(&d_partial, blocks * sizeof(int));
  cudaMalloc(&d_total, sizeof(int));
  cudaMalloc(&d_tickets, sizeof(unsigned));
  cudaMemcpy(d_in, in.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(d_tickets, 0, sizeof(unsigned));
  grid_sum<<<blocks, BLOCK>>>(d_in, d_partial, d_tickets, d_total);
  cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_partial);
  cudaFree(d_total);
  cudaFree(d_tickets);
  bool good = total == want;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
