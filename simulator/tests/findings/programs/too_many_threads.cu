// kind: api-error
// The launch asks for one block of 1500 threads, above the limit of 1024, so the kernel never runs
// and nobody checks the error.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void add_one(int* v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] += 1;
}

int main() {
  const int n = 1500;
  std::vector<int> v(n);
  for (int i = 0; i < n; ++i) v[i] = i;
  int* d_v;
  cudaMalloc(&d_v, n * sizeof(int));
  cudaMemcpy(d_v, v.data(), n * sizeof(int), cudaMemcpyHostToDevice);
#ifdef FIXED
  add_one<<<(n + 255) / 256, 256>>>(d_v, n);
#else
  add_one<<<1, n>>>(d_v, n);  // <-- here
#endif
  cudaMemcpy(v.data(), d_v, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_v);
  bool good = true;
  for (int i = 0; i < n; ++i) good &= v[i] == i + 1;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
