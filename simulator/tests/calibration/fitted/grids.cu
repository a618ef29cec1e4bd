// One update of a vector, on grids that use the device badly, and with data that stays in L2.
#include "../probe.cuh"

__device__ void scale_and_add(const float* x, float* y, int n) {
  for (int i = global_id(); i < n; i += gridDim.x * blockDim.x) y[i] += 2 * x[i];
}
__global__ void eight_blocks(const float* x, float* y, int n) { scale_and_add(x, y, n); }
__global__ void tiny_blocks(const float* x, float* y, int n) { scale_and_add(x, y, n); }
__global__ void crowded_out(const float* x, float* y, int n) { scale_and_add(x, y, n); }

__global__ void uneven_blocks(const float* x, float* y, int n) {
  float sum = 0;
  for (int block = 0; block <= blockIdx.x; ++block) sum += x[(block * 256 + threadIdx.x) % n];
  y[global_id()] = sum;
}

__global__ void many_passes(const float* x, float* y, int n, int passes) {
  float sum = 0;
  for (int pass = 0; pass < passes; ++pass) sum += x[(global_id() + pass * 40960) & (n - 1)];
  y[global_id()] = sum;
}

int main(int argc, char** argv) {
  const int scale = scale_from(argc, argv), n = scale << 20;
  float *x = upload<float>(n, unit), *y = zeros<float>(n);
  eight_blocks<<<8, 1024>>>(x, y, n);
  report("eight_blocks", y, n);
  tiny_blocks<<<n / 16, 16>>>(x, y, n);
  report("tiny_blocks", y, n);
  crowded_out<<<n / 256, 64, 48 << 10>>>(x, y, n);
  report("crowded_out", y, n);
  uneven_blocks<<<scale * 400, 256>>>(x, y, n);
  report("uneven_blocks", y, n);
  many_passes<<<n / 2 / 256, 256>>>(x, y, 1 << 20, 48);
  report("many_passes", y, n);
}
