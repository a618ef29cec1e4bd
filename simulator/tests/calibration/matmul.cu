// Square fp32 matrix products, from a column-walking kernel to register tiles.
#include "probe.cuh"

__device__ float dot_at(const float* a, const float* b, int n, int row, int col) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  return sum;
}
__global__ void matmul_uncoalesced(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.x * 32 + threadIdx.x, col = blockIdx.y * 8 + threadIdx.y;
  c[row * n + col] = dot_at(a, b, n, row, col);
}
__global__ void matmul_naive(const float* a, const float* b, float* c, int n) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
  c[row * n + col] = dot_at(a, b, n, row, col);
}

template <int T>
__device__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float as[T][T], bs[T][T];
  int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * T + x, row = blockIdx.y * T + y;
  float sum = 0;
  for (int base = 0; base < n; base += T) {
    as[y][x] = a[row * n + base + x];
    bs[y][x] = b[(base + y) * n + col];
    __syncthreads();
    for (int k = 0; k < T; ++k) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}
__global__ void matmul_tile16(const float* a, const float* b, float* c, int n) {
  tiled<16>(a, b, c, n);
}
__global__ void matmul_tile32(const float* a, const float* b, float* c, int n) {
  tiled<32>(a, b, c, n);
}

// 64x64 outputs for each block, 4x4 for each thread.
__global__ void matmul_registers(const float* a, const float* b, float* c, int n) {
  __shared__ float as[16][68], bs[16][64];
  int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4, row = blockIdx.y * 64, col = blockIdx.x * 64;
  float sum[4][4] = {};
  for (int base = 0; base < n; base += 16) {
    for (int i = t; i < 1024; i += 256) {
      as[i % 16][i / 16] = a[(row + i / 16) * n + base + i % 16];
      bs[i / 64][i % 64] = b[(base + i / 64) * n + col + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) sum[i][j] += as[k][y + i] * bs[k][x + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) c[(row + y + i) * n + col + x + j] = sum[i][j];
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) * 512, cells = n * n;
  float *a = upload<float>(cells, unit), *c = zeros<float>(cells);
  float* b = upload<float>(cells, [&](size_t i) { return unit(i + cells); });
  matmul_uncoalesced<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(a, b, c, n);
  report("matmul_uncoalesced", c, cells);
  matmul_naive<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(a, b, c, n);
  report("matmul_naive", c, cells);
  matmul_tile16<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n);
  report("matmul_tile16", c, cells);
  matmul_tile32<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(a, b, c, n);
  report("matmul_tile32", c, cells);
  matmul_registers<<<dim3(n / 64, n / 64), 256>>>(a, b, c, n);
  report("matmul_registers", c, cells);
}
