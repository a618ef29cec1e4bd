// Numerical building blocks: Fourier butterflies, tridiagonal systems, pooling and quantising.
#include "../probe.cuh"

__device__ void butterfly(float2* data, int pair, int half) {
  int k = pair % half, i = 2 * pair - k;
  float sine, cosine;
  sincospif(-(float)k / half, &sine, &cosine);
  float2 a = data[i], b = data[i + half];
  float2 turned = {b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
  data[i] = {a.x + turned.x, a.y + turned.y};
  data[i + half] = {a.x - turned.x, a.y - turned.y};
}
__global__ void fourier_pass(float2* data, int half) { butterfly(data, global_id(), half); }

__global__ void power_spectra(const float* in, float* out) {
  __shared__ float2 data[512];
  for (int t = threadIdx.x; t < 512; t += 256) {
    data[__brev(t) >> 23] = {in[blockIdx.x * 512 + t], 0};
  }
  for (int half = 1; half < 512; half *= 2) {
    __syncthreads();
    butterfly(data, threadIdx.x, half);
  }
  __syncthreads();
  float2 value = data[threadIdx.x];
  out[global_id()] = hypotf(value.x, value.y);
}

__global__ void solve_tridiagonal(const float* right, float* upper, float* x, int systems, int n) {
  int s = global_id();
  upper[s] = -0.25f;
  x[s] = right[s] / 4;
  for (int i = s + systems; i < n * systems; i += systems) {
    float pivot = 4 + upper[i - systems];
    upper[i] = -1 / pivot;
    x[i] = (right[i] + x[i - systems]) / pivot;
  }
  for (int i = s + (n - 2) * systems; i >= 0; i -= systems) x[i] -= upper[i] * x[i + systems];
}

__global__ void pool_and_quantise(const float* in, short* out, int width) {
  int i = global_id(), corner = i / (width / 2) * 2 * width + i % (width / 2) * 2;
  float top =
      fmaxf(fmaxf(in[corner], in[corner + 1]), fmaxf(in[corner + width], in[corner + width + 1]));
  out[i] = lrintf(1000 * tanhf(top));
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 22, systems = n / 512;
  float *in = upload<float>(n, unit), *out = zeros<float>(n), *upper = zeros<float>(n);
  short* levels = zeros<short>(n / 4);
  power_spectra<<<n / 8 / 512, 256>>>(in, out);
  report("power_spectra", out, n);
  solve_tridiagonal<<<systems / 64, 64>>>(in, upper, out, systems, 96);
  report("solve_tridiagonal", out, n);
  pool_and_quantise<<<n / 4 / 256, 256>>>(in, levels, 2048);
  report("pool_and_quantise", levels, n / 4);
  fourier_pass<<<n / 4 / 256, 256>>>((float2*)in, 64);
  report("fourier_pass", in, n);
}
