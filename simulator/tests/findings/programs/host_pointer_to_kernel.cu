// kind: invalid-pointer
// The launch passes the host vector's address instead of the device copy that was just uploaded.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void add_bonus(const int* score, int* total, int bonus, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) total[i] = score[i] + bonus;  // <-- here
}

int main() {
  const int n = 300;
  std::vector<int> score(n), total(n, -1);
  for (int i = 0; i < n; ++i) score[i] = i % 90;
  int *d_score, *d_total;
  cudaMalloc(&d_score, n * sizeof(int));
  cudaMalloc(&d_total, n * sizeof(int));
  cudaMemcpy(d_score, score.data(), n * sizeof(int), cudaMemcpyHostToDevice);
#ifdef FIXED
  add_bonus<<<(n + 63) / 64, 64>>>(d_score, d_total, 10, n);
#else
  add_bonus<<<(n + 63) / 64, 64>>>(score.data(), d_total, 10, n);  // <-- here
#endif
  cudaMemcpy(total.data(), d_total, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_score);
  cudaFree(d_total);
  bool good = true;
  for (int i = 0; i < n; ++i) good &= total[i] == score[i] + 10;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
