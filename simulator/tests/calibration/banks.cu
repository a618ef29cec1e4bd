// Shared-memory reads at several lane strides and widths.
#include "probe.cuh"

__device__ float total(float v) { return v; }
__device__ float total(float2 v) { return v.x + v.y; }
__device__ float total(float4 v) { return v.x + v.y + v.z + v.w; }

template <class T>
__device__ void read_table(const float* in, float* out, int stride, int steps) {
  __shared__ T table[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) table[i] = ((const T*)in)[i];
  __syncthreads();
  float sum = 0;
  for (int s = 0; s < steps; ++s) sum += total(table[(threadIdx.x * stride + s * 32) % 1024]);
  out[global_id()] = sum;
}
#define PROBE(name, T)                                                       \
  __global__ void name(const float* in, float* out, int stride, int steps) { \
    read_table<T>(in, out, stride, steps);                                   \
  }
PROBE(banks_broadcast, float);
PROBE(banks_stride1, float);
PROBE(banks_stride2, float);
PROBE(banks_stride8, float);
PROBE(banks_stride32, float);
PROBE(banks_float2, float2);
PROBE(banks_float4, float4);
PROBE(banks_float4_broadcast, float4);

int main(int argc, char** argv) {
  const int n = 132 * 2048, steps = scale_from(argc, argv) * 256;
  float *in = upload<float>(4096, unit), *out = zeros<float>(n);
#define RUN(name, stride)                         \
  name<<<n / 256, 256>>>(in, out, stride, steps); \
  report(#name, out, n)
  RUN(banks_broadcast, 0);
  RUN(banks_stride1, 1);
  RUN(banks_stride2, 2);
  RUN(banks_stride8, 8);
  RUN(banks_stride32, 32);
  RUN(banks_float2, 1);
  RUN(banks_float4, 1);
  RUN(banks_float4_broadcast, 0);
}
