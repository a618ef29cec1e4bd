// Streaming kernels: how the address pattern of a warp sets the cost of a copy.
#include "probe.cuh"

__global__ void copy_unit(const float* in, float* out) {
  int i = global_id();
  out[i] = in[i];
}
__global__ void copy_shifted(const float* in, float* out) {
  int i = global_id();
  out[i] = in[i + 1];
}
__global__ void copy_float4(const float4* in, float4* out) {
  int i = global_id();
  out[i] = in[i];
}

// Every element is copied once; neighbouring lanes are Stride elements apart.
template <int Stride>
__device__ void copy_strided(const float* in, float* out, int n) {
  int i = global_id(), rows = n / Stride, j = (i % rows) * Stride + i / rows;
  out[j] = in[j];
}
__global__ void copy_stride2(const float* in, float* out, int n) { copy_strided<2>(in, out, n); }
__global__ void copy_stride8(const float* in, float* out, int n) { copy_strided<8>(in, out, n); }
__global__ void copy_stride32(const float* in, float* out, int n) { copy_strided<32>(in, out, n); }
__global__ void sqrt_double(const double* in, double* out) {
  int i = global_id();
  out[i] = sqrt(in[i]);
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 24;
  float *in = upload<float>(n + 1, unit), *out = zeros<float>(n);
  copy_unit<<<n / 256, 256>>>(in, out);
  report("copy_unit", out, n);
  copy_shifted<<<n / 256, 256>>>(in, out);
  report("copy_shifted", out, n);
  copy_float4<<<n / 1024, 256>>>((const float4*)in, (float4*)out);
  report("copy_float4", out, n);
  copy_stride2<<<n / 256, 256>>>(in, out, n);
  report("copy_stride2", out, n);
  copy_stride8<<<n / 256, 256>>>(in, out, n);
  report("copy_stride8", out, n);
  copy_stride32<<<n / 256, 256>>>(in, out, n);
  report("copy_stride32", out, n);
  double *wide = upload<double>(n / 2, unit), *roots = zeros<double>(n / 2);
  sqrt_double<<<n / 512, 256>>>(wide, roots);
  report("sqrt_double", roots, n / 2);
}
