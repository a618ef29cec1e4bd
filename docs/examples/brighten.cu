// Brightens an image, slowly: each thread walks along a row of its own.
#include "common/lab.cuh"

constexpr int width = 256;
constexpr int height = 8192;

__global__ void brighten(const float* image, float* brighter) {
  const int y = blockIdx.x * blockDim.x + threadIdx.x;
  for (int x = 0; x < width; ++x) {
    brighter[y * width + x] = 1.2f * image[y * width + x];
  }
}

int main() {
  constexpr size_t bytes = sizeof(float) * width * height;
  float* image = nullptr;
  float* brighter = nullptr;
  CUDA_CHECK(cudaMalloc(&image, bytes));
  CUDA_CHECK(cudaMalloc(&brighter, bytes));
  CUDA_CHECK(cudaMemset(image, 0, bytes));
  brighten<<<height / 64, 64>>>(image, brighter);
  CUDA_CHECK(cudaDeviceSynchronize());
}
