// kind: uninitialized
// The kernel accumulates with += into memory fresh from cudaMalloc that was never set to zero.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void column_totals(const float* sales, float* total, int days, int shops) {
  int s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s >= shops) return;
  for (int d = 0; d < days; ++d) total[s] += sales[d * shops + s];  // <-- here
}

int main() {
  const int days = 7, shops = 150;
  std::vector<float> sales(days * shops), total(shops, -1.0f), want(shops, 0.0f);
  for (int i = 0; i < days * shops; ++i) {
    sales[i] = 1 + i % 23;
    want[i % shops] += sales[i];
  }
  float *d_sales, *d_total;
  cudaMalloc(&d_sales, sales.size() * sizeof(float));
  cudaMalloc(&d_total, shops * sizeof(float));  // <-- here
  cudaMemcpy(d_sales, sales.data(), sales.size() * sizeof(float), cudaMemcpyHostToDevice);
#ifdef FIXED
  cudaMemset(d_total, 0, shops * sizeof(float));
#endif
  column_totals<<<(shops + 63) / 64, 64>>>(d_sales, d_total, days, shops);
  cudaMemcpy(total.data(), d_total, shops * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(d_sales);
  cudaFree(d_total);
  bool good = total == want;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
