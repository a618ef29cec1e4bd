// One small table, kept in two places on the chip, and looked up in four patterns.
#include <initializer_list>

#include "stopwatch.cuh"

constexpr int entries = 1024;
constexpr int lookups = 128;

__constant__ float constant_table[entries];

// Lane l starts at entry l * spread, so with a spread of 0 all lanes of a warp want the same entry.
__device__ float look_up(const float* table, int spread) {
  const int first = threadIdx.x % 32 * spread;
  float sum = 0;
  for (int i = 0; i < lookups; ++i) sum += table[first + 4 * i];
  return sum;
}

__global__ void from_constant(int spread, float* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = look_up(constant_table, spread);
}

__global__ void from_shared(int spread, float* out) {
  __shared__ float table[entries];
  table[threadIdx.x] = threadIdx.x;
  __syncthreads();  // The table must be full before anyone reads it.
  out[blockIdx.x * blockDim.x + threadIdx.x] = look_up(table, spread);
}

int main() {
  constexpr int blocks = 128;
  float* out = zeros<float>(blocks * entries);
  printf("spread  shared  constant (microseconds)\n");
  for (const int spread : {0, 1, 2, 16}) {
    const float shared = warm_microseconds([&] { from_shared<<<blocks, entries>>>(spread, out); });
    const float constant =
        warm_microseconds([&] { from_constant<<<blocks, entries>>>(spread, out); });
    printf("%6d  %6.0f  %8.0f\n", spread, shared, constant);
  }
}
