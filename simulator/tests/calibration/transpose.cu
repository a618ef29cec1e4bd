// Matrix transposes: scattered stores, a shared tile with bank conflicts, a padded tile.
#include "probe.cuh"

__global__ void transpose_naive(const float* in, float* out, int n) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[x * n + y + j] = in[(y + j) * n + x];
}

template <int Pitch>
__device__ void through_tile(const float* in, float* out, int n) {
  __shared__ float tile[32][Pitch];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int j = 0; j < 32; j += 8) tile[y + j][x] = in[(top + y + j) * n + left + x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8) out[(left + y + j) * n + top + x] = tile[x][y + j];
}
__global__ void transpose_tile(const float* in, float* out, int n) { through_tile<32>(in, out, n); }
__global__ void transpose_padded(const float* in, float* out, int n) {
  through_tile<33>(in, out, n);
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) * 4096, cells = n * n;
  float *in = upload<float>(cells, unit), *out = zeros<float>(cells);
  const dim3 grid(n / 32, n / 32), block(32, 8);
  transpose_naive<<<grid, block>>>(in, out, n);
  report("transpose_naive", out, cells);
  transpose_tile<<<grid, block>>>(in, out, n);
  report("transpose_tile", out, cells);
  transpose_padded<<<grid, block>>>(in, out, n);
  report("transpose_padded", out, cells);
}
