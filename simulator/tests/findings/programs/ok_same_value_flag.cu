// kind: none
// Many threads in many blocks store the same value to one flag, which is read only after the kernel
// has ended.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void any_negative(const int* v, int* found, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && v[i] < 0) *found = 1;
}

int main() {
  const int n = 1000;
  std::vector<int> v(n);
  for (int i = 0; i < n; ++i) v[i] = i % 3 == 0 ? -1 - i : i;
  int found = -1, *d_v, *d_found;
  cudaMalloc(&d_v, n * sizeof(int));
  cudaMalloc(&d_found, sizeof(int));
  cudaMemcpy(d_v, v.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(d_found, 0, sizeof(int));
  any_negative<<<(n + 127) / 128, 128>>>(d_v, d_found, n);
  cudaMemcpy(&found, d_found, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_v);
  cudaFree(d_found);
  bool good = found == 1;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
