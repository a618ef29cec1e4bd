// No clang-tidy: it is built as part of a lab.
#include "common/lab.cuh"
#include "matrix.h"

__global__ void product_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}

static float* copy_to_device(const Matrix& matrix) {
  const size_t bytes = matrix.values.size() * sizeof(float);
  float* values = nullptr;
  CUDA_CHECK(cudaMalloc(&values, bytes));
  CUDA_CHECK(cudaMemcpy(values, matrix.values.data(), bytes, cudaMemcpyHostToDevice));
  return values;
}

Matrix multiply(const Matrix& a, const Matrix& b) {
  Matrix c = {a.rows, b.columns, std::vector<float>(a.rows * b.columns)};
  const size_t bytes = c.values.size() * sizeof(float);
  float* device_a = copy_to_device(a);
  float* device_b = copy_to_device(b);
  float* device_c = nullptr;
  CUDA_CHECK(cudaMalloc(&device_c, bytes));

  const dim3 block(16, 16);
  const dim3 grid(ceil_div(c.columns, 16), ceil_div(c.rows, 16));
  product_kernel<<<grid, block>>>(device_a, device_b, device_c, c.rows, a.columns, c.columns);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(c.values.data(), device_c, bytes, cudaMemcpyDeviceToHost));

  for (float* array : {device_a, device_b, device_c}) CUDA_CHECK(cudaFree(array));
  return c;
}
