// Two kernels that differ in one index. The first keeps its array in registers; the second cannot.
#include "stopwatch.cuh"

constexpr int slots = 32;

template <bool IndexIsKnown>
__global__ void stir(int shift, float* out) {
  float mine[slots];
#pragma unroll
  for (int i = 0; i < slots; ++i) mine[i] = threadIdx.x + i;
  for (int round = 0; round < 8; ++round) {
#pragma unroll
    for (int i = 0; i < slots; ++i) mine[i] += mine[(i + (IndexIsKnown ? 5 : shift)) % slots];
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = mine[0];
}

int main() {
  constexpr int blocks = 512;
  float* out = zeros<float>(blocks * 256);
  printf("index known when compiling: %3.0f microseconds\n",
         warm_microseconds([&] { stir<true><<<blocks, 256>>>(5, out); }));
  printf("index known when running:   %3.0f microseconds\n",
         warm_microseconds([&] { stir<false><<<blocks, 256>>>(5, out); }));
}
