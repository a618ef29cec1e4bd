// One table in global, constant and per-thread local memory, read uniformly and by lane.
#include "probe.cuh"

__constant__ float constants[64];

__device__ float horner(const float* c, float x, int first, int steps) {
  float v = 0;
  for (int s = 0; s < steps; ++s) v = v * x + c[(first + s) % 64];
  return v;
}
__global__ void global_uniform(const float* c, const float* in, float* out, int steps) {
  int i = global_id();
  out[i] = horner(c, in[i], 0, steps);
}
__global__ void constant_uniform(const float* in, float* out, int steps) {
  int i = global_id();
  out[i] = horner(constants, in[i], 0, steps);
}
__global__ void constant_by_lane(const float* in, float* out, int steps) {
  int i = global_id();
  out[i] = horner(constants, in[i], i % 32, steps);
}
__global__ void local_by_lane(const float* in, float* out, int steps) {
  int i = global_id();
  float own[64];
  for (int k = 0; k < 64; ++k) own[k] = constants[k] + in[i];
  out[i] = horner(own, in[i], i % 32, steps);
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 19;
  float *in = upload<float>(n, unit), *out = zeros<float>(n);
  check(cudaMemcpyToSymbol(constants, in, sizeof constants, 0, cudaMemcpyDeviceToDevice));
  global_uniform<<<n / 256, 256>>>(in, in, out, 128);
  report("global_uniform", out, n);
  constant_uniform<<<n / 256, 256>>>(in, out, 128);
  report("constant_uniform", out, n);
  constant_by_lane<<<n / 256, 256>>>(in, out, 128);
  report("constant_by_lane", out, n);
  local_by_lane<<<n / 256, 256>>>(in, out, 128);
  report("local_by_lane", out, n);
}
