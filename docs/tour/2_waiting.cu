// How does a GPU get anything done, if every load takes so long? It waits for many at once.
#include <initializer_list>

#include "stopwatch.cuh"

constexpr int count = 1 << 22;  // 64 MiB of int4, which is more than L2 holds.

// Looks for a value that is not zero. Each thread has one load under way at a time.
__global__ void search(const int4* values, int* found) {
  const int turns = count / gridDim.x / blockDim.x;
  const int4* mine = values + blockIdx.x * turns * blockDim.x + threadIdx.x;
  for (int turn = 0; turn < turns; ++turn, mine += blockDim.x) {
    const int4 four = *mine;
    if ((four.x | four.y | four.z | four.w) != 0) {
      atomicExch(found, 1);
      return;
    }
  }
}

int main() {
  int4* values = zeros<int4>(count);
  int* found = zeros<int>(1);
  search<<<1024, 256>>>(values, found);  // A kernel's first launch also loads its code.
  for (const int blocks : {16, 64, 256, 1024}) {
    const float time = microseconds([&] { search<<<blocks, 256>>>(values, found); });
    printf("%5d warps: %4.0f GB/s\n", blocks * 8, count * sizeof(int4) / time / 1000);
  }
}
