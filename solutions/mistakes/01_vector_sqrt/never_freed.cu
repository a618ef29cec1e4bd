// step: 2_host_side
// status: wrong
// message: allocated
//
// The device arrays are not freed.
#include "common/lab.cuh"
#include "steps.hpp"

constexpr int block_size = 256;

__global__ void sqrt_each(const double* in, double* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = sqrt(in[i]);
}

void vector_sqrt_host(const double* in, double* out, int n) {
  if (n == 0) return;
  const size_t bytes = n * sizeof(double);

  double* device_in = nullptr;
  double* device_out = nullptr;
  CUDA_CHECK(cudaMalloc(&device_in, bytes));
  CUDA_CHECK(cudaMalloc(&device_out, bytes));

  CUDA_CHECK(cudaMemcpy(device_in, in, bytes, cudaMemcpyHostToDevice));

  sqrt_each<<<ceil_div(n, block_size), block_size>>>(device_in, device_out, n);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(out, device_out, bytes, cudaMemcpyDeviceToHost));
}
