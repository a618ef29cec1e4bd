// A 15-tap filter along a signal, with the mask in global or constant memory.
#include "../probe.cuh"

constexpr int radius = 7, taps = 2 * radius + 1;
__constant__ float constant_mask[taps];

__global__ void filter_in_place(const float* in, const float* mask, float* out, int n, int width) {
  int i = global_id();
  for (int k = 0; k < width; ++k) {
    int j = i + k - width / 2;
    if (j >= 0 && j < n) out[i] += in[j] * mask[k];
  }
}

__global__ void filter_constant(const float* in, float* out, int n) {
  int i = global_id();
  float sum = 0;
  for (int k = 0; k < taps; ++k) {
    int j = i + k - radius;
    if (j >= 0 && j < n) sum += in[j] * constant_mask[k];
  }
  out[i] = sum;
}

__global__ void filter_tile(const float* in, float* out, int n) {
  __shared__ float tile[256 + 2 * radius];
  for (int t = threadIdx.x; t < 256 + 2 * radius; t += 256) {
    int j = blockIdx.x * 256 + t - radius;
    tile[t] = j >= 0 && j < n ? in[j] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < taps; ++k) sum += tile[threadIdx.x + k] * constant_mask[k];
  out[global_id()] = sum;
}

__global__ void filter_eight_each(const float* __restrict__ in, float* __restrict__ out, int n) {
  int first = global_id() * 8;
  float window[8 + 2 * radius];
  for (int k = 0; k < 8 + 2 * radius; ++k) {
    int j = first + k - radius;
    window[k] = j >= 0 && j < n ? in[j] : 0;
  }
  for (int r = 0; r < 8; ++r) {
    float sum = 0;
    for (int k = 0; k < taps; ++k) sum += window[r + k] * constant_mask[k];
    out[first + r] = sum;
  }
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 20;
  float *in = upload<float>(n, unit), *mask = upload<float>(taps, unit), *out = zeros<float>(n);
  check(cudaMemcpyToSymbol(constant_mask, mask, sizeof constant_mask, 0, cudaMemcpyDeviceToDevice));
  filter_in_place<<<n / 256, 256>>>(in, mask, out, n, taps);
  report("filter_in_place", out, n);
  filter_constant<<<n / 256, 256>>>(in, out, n);
  report("filter_constant", out, n);
  filter_tile<<<n / 256, 256>>>(in, out, n);
  report("filter_tile", out, n);
  filter_eight_each<<<n / 8 / 256, 256>>>(in, out, n);
  report("filter_eight_each", out, n);
}
