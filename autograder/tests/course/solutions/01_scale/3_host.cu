#include "common/lab.cuh"

__global__ void scale_kernel(const float* in, float* out, float factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = factor * in[i];
}

bool scale_on_host(const float* in, float* out, float factor, int n) {
  if (n == 0) return true;
  const size_t bytes = n * sizeof(float);
  float* from = nullptr;
  float* to = nullptr;
  const bool room =
      cudaMalloc(&from, bytes) == cudaSuccess && cudaMalloc(&to, bytes) == cudaSuccess;
  if (room) {
    cudaMemcpy(from, in, bytes, cudaMemcpyHostToDevice);
    scale_kernel<<<ceil_div(n, 256), 256>>>(from, to, factor, n);
    cudaMemcpy(out, to, bytes, cudaMemcpyDeviceToHost);
  }
  cudaFree(from);
  cudaFree(to);
  return room;
}
