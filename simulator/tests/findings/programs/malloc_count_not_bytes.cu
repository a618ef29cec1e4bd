// kind: out-of-bounds
// cudaMalloc is given the number of doubles instead of their size in bytes, so the buffer is eight
// times too small.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void fill_squares(double* table, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) table[i] = (double)i * i;  // <-- here
}

int main() {
  const int n = 800;
  std::vector<double> table(n, -1.0);
  double* d_table;
#ifdef FIXED
  cudaMalloc(&d_table, n * sizeof(double));
#else
  cudaMalloc(&d_table, n);  // <-- here
#endif
  fill_squares<<<(n + 127) / 128, 128>>>(d_table, n);
  cudaMemcpy(table.data(), d_table, n * sizeof(double), cudaMemcpyDeviceToHost);  // <-- here
  cudaFree(d_table);
  bool good = true;
  for (int i = 0; i < n; ++i) good &= table[i] == (double)i * i;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
