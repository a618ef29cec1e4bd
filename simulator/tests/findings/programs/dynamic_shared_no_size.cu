// kind: out-of-bounds
// The kernel uses an extern __shared__ array but the launch leaves out the third argument, so the
// array has zero bytes.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void mirror_chunks(int* v) {
  extern __shared__ int chunk[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  chunk[t] = v[i];  // <-- here
  __syncthreads();
  v[i] = chunk[blockDim.x - 1 - t];  // <-- here
}

int main() {
  const int n = 512, block = 128;
  std::vector<int> v(n);
  for (int i = 0; i < n; ++i) v[i] = i;
  int* d_v;
  cudaMalloc(&d_v, n * sizeof(int));
  cudaMemcpy(d_v, v.data(), n * sizeof(int), cudaMemcpyHostToDevice);
#ifdef FIXED
  mirror_chunks<<<n / block, block, block * sizeof(int)>>>(d_v);
#else
  mirror_chunks<<<n / block, block>>>(d_v);  // <-- here
#endif
  cudaMemcpy(v.data(), d_v, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_v);
  bool good = true;
  for (int i = 0; i < n; ++i) good &= v[i] == i / block * block + block - 1 - i % block;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
