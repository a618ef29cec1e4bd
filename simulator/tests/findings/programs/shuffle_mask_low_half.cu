// kind: warp-mask
// Both halves of the warp shuffle with the mask of lanes 0-15, so lanes 16-31 are missing from the
// mask they pass.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void sums_of_16(const int* in, int* sums) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef FIXED
  unsigned mask = 0xffffu << (threadIdx.x & 16);
#else
  unsigned mask = 0xffffu;  // <-- here
#endif
  int value = in[i];
  for (int gap = 8; gap > 0; gap /= 2) value += __shfl_down_sync(mask, value, gap, 16);  // <-- here
  if (i % 16 == 0) sums[i / 16] = value;
}

int main() {
  const int n = 256, groups = n / 16;
  std::vector<int> in(n), sums(groups, -1), want(groups, 0);
  for (int i = 0; i < n; ++i) {
    in[i] = 1 + i % 19;
    want[i / 16] += in[i];
  }
  int *d_in, *d_sums;
  cudaMalloc(&d_in, n * sizeof(int));
  cudaMalloc(&d_sums, groups * sizeof(int));
  cudaMemcpy(d_in, in.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  sums_of_16<<<n / 64, 64>>>(d_in, d_sums);
  cudaMemcpy(sums.data(), d_sums, groups * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_sums);
  bool good = sums == want;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
