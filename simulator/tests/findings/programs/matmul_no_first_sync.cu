// kind: race
// There is no barrier between filling the shared tiles and multiplying them, so threads read
// entries that others have yet to store.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

constexpr int TILE = 16;

__global__ void tiled_product(const float* a, const float* b, float* c, int n) {
  __shared__ float left[TILE][TILE];
  __shared__ float right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
  float dot = 0.0f;
  for (int base = 0; base < n; base += TILE) {
    left[y][x] = a[row * n + base + x];     // <-- here
    right[y][x] = b[(base + y) * n + col];  // <-- here
#ifdef FIXED
    __syncthreads();
#endif
    for (int k = 0; k < TILE; ++k) dot += left[y][k] * right[k][x];  // <-- here
    __syncthreads();
  }
  c[row * n + col] = dot;
}

int main() {
  const int n = 32;
  const size_t bytes = n * n * sizeof(float);
  std::vector<float> a(n * n), b(n * n), c(n * n, -1.0f);
  for (int i = 0; i < n * n; ++i) {
    a[i] = 1 + i % 7;
    b[i] = 1 + i % 11;
  }
  float *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, bytes);
  cudaMalloc(&d_b, bytes);
  cudaMalloc(&d_c, bytes);
  cudaMemcpy(d_a, a.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b.data(), bytes, cudaMemcpyHostToDevice);
  tiled_product<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(d_a, d_b, d_c, n);
  cudaMemcpy(c.data(), d_c, bytes, cudaMemcpyDeviceToHost);
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  bool good = true;
  for (int i = 0; i < n * n; ++i) {
    float want = 0.0f;
    for (int k = 0; k < n; ++k) want += a[i / n * n + k] * b[k * n + i % n];
    good &= c[i] == want;
  }
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
