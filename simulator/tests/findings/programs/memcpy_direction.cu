// kind: api-error
// The copy that fetches the result says cudaMemcpyHostToDevice although it goes from device to
// host.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void negate(int* v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = -v[i];
}

int main() {
  const int n = 500;
  std::vector<int> v(n);
  for (int i = 0; i < n; ++i) v[i] = i + 1;
  int* d_v;
  cudaMalloc(&d_v, n * sizeof(int));
  cudaMemcpy(d_v, v.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  negate<<<(n + 127) / 128, 128>>>(d_v, n);
#ifdef FIXED
  cudaMemcpy(v.data(), d_v, n * sizeof(int), cudaMemcpyDeviceToHost);
#else
  cudaMemcpy(v.data(), d_v, n * sizeof(int), cudaMemcpyHostToDevice);  // <-- here
#endif
  cudaFree(d_v);
  bool good = true;
  for (int i = 0; i < n; ++i) good &= v[i] == -(i + 1);
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
