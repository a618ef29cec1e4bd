// kind: out-of-bounds
// The grid is rounded up to 1024 threads for 1000 elements and the 24 spare threads are not
// stopped.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cmath>
#include <cstdio>
#include <vector>

__global__ void to_fahrenheit(float* temp, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef FIXED
  if (i >= n) return;
#endif
  temp[i] = temp[i] * 1.8f + 32.0f;  // <-- here
}

int main() {
  const int n = 1000;
  std::vector<float> temp(n);
  for (int i = 0; i < n; ++i) temp[i] = 5.0f * (i % 20);
  float* d_temp;
  cudaMalloc(&d_temp, n * sizeof(float));
  cudaMemcpy(d_temp, temp.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  to_fahrenheit<<<(n + 255) / 256, 256>>>(d_temp, n);
  cudaMemcpy(temp.data(), d_temp, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(d_temp);
  bool good = true;
  for (int i = 0; i < n; ++i) good &= std::fabs(temp[i] - (9.0f * (i % 20) + 32.0f)) < 1e-3f;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
