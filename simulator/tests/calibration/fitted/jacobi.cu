// One sweep of a five-point stencil: by rows, by columns, from a shared tile, and in strips.
#include "../probe.cuh"

__device__ void relax(const float* in, float* out, int x, int y, int width, int height) {
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  int i = y * width + x;
  out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}
__global__ void jacobi_rows(const float* in, float* out, int width, int height) {
  relax(in, out, global_id(), blockIdx.y * blockDim.y + threadIdx.y, width, height);
}
__global__ void jacobi_columns(const float* in, float* out, int width, int height) {
  relax(in, out, blockIdx.y * blockDim.y + threadIdx.y, global_id(), width, height);
}

__global__ void jacobi_tile(const float* in, float* out, int width, int height) {
  __shared__ float tile[18][18];
  int x = global_id(), y = blockIdx.y * 16 + threadIdx.y, i = y * width + x;
  int tx = threadIdx.x + 1, ty = threadIdx.y + 1;
  tile[ty][tx] = in[i];
  if (tx == 1 && x > 0) tile[ty][0] = in[i - 1];
  if (tx == 16 && x < width - 1) tile[ty][17] = in[i + 1];
  if (ty == 1 && y > 0) tile[0][tx] = in[i - width];
  if (ty == 16 && y < height - 1) tile[17][tx] = in[i + width];
  __syncthreads();
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
    out[i] = 0.25f * (tile[ty][tx - 1] + tile[ty][tx + 1] + tile[ty - 1][tx] + tile[ty + 1][tx]);
  }
}

__global__ void jacobi_strips(const float* in, float* out, int width, int height, int rows) {
  for (int r = 0; r < rows; ++r) relax(in, out, global_id(), blockIdx.y * rows + r, width, height);
}

int main(int argc, char** argv) {
  const int width = 2048, height = scale_from(argc, argv) * 1024, n = width * height;
  float *in = upload<float>(n, unit), *out = zeros<float>(n);
  jacobi_rows<<<dim3(width / 32, height / 8), dim3(32, 8)>>>(in, out, width, height);
  report("jacobi_rows", out, n);
  jacobi_columns<<<dim3(height / 32, width / 8), dim3(32, 8)>>>(in, out, width, height);
  report("jacobi_columns", out, n);
  jacobi_tile<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(in, out, width, height);
  report("jacobi_tile", out, n);
  jacobi_strips<<<dim3(width / 128, height / 64), 128>>>(in, out, width, height, 64);
  report("jacobi_strips", out, n);
}
