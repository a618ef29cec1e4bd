// The same four-way branch taken by lane and by warp, and two orders of a tree sum.
#include "probe.cuh"

__device__ float work(int kind, float v, int steps) {
  if (kind == 0)
    for (int s = 0; s < steps; ++s) v = v * 0.5f + 0.25f;
  else if (kind == 1)
    for (int s = 0; s < steps; ++s) v = v * v * 0.5f + 0.125f;
  else if (kind == 2)
    for (int s = 0; s < steps; ++s) v = fminf(v + 0.001f, 2.0f);
  else
    for (int s = 0; s < steps; ++s) v = 1.0f - v * 0.75f;
  return v;
}
__global__ void branch_by_lane(const float* in, float* out, int steps) {
  int i = global_id();
  out[i] = work(i % 4, in[i], steps);
}
__global__ void branch_by_warp(const float* in, float* out, int steps) {
  int i = global_id();
  out[i] = work(i / 32 % 4, in[i], steps);
}

__global__ void sum_interleaved(const float* in, float* out) {
  __shared__ float part[256];
  unsigned t = threadIdx.x;
  part[t] = in[global_id()];
  __syncthreads();
  for (unsigned d = 1; d < blockDim.x; d *= 2) {
    if (t % (2 * d) == 0) part[t] += part[t + d];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}
__global__ void sum_sequential(const float* in, float* out) {
  __shared__ float part[256];
  unsigned t = threadIdx.x;
  part[t] = in[global_id()];
  __syncthreads();
  for (unsigned d = blockDim.x / 2; d > 0; d /= 2) {
    if (t < d) part[t] += part[t + d];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 22, few = n / 4;
  float *in = upload<float>(n, unit), *out = zeros<float>(n);
  branch_by_lane<<<few / 256, 256>>>(in, out, 256);
  report("branch_by_lane", out, few);
  branch_by_warp<<<few / 256, 256>>>(in, out, 256);
  report("branch_by_warp", out, few);
  sum_interleaved<<<n / 256, 256>>>(in, out);
  report("sum_interleaved", out, n / 256);
  sum_sequential<<<n / 256, 256>>>(in, out);
  report("sum_sequential", out, n / 256);
}
