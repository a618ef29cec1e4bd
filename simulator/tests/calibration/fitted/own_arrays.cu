// A small array for each thread: in local memory, in shared memory, in registers, and spilled.
#include "../probe.cuh"

constexpr int count = 16, wide = 56;

__device__ float median_by_insertion(const float* in, int n, int length, float* sorted) {
  for (int k = 0; k < length; ++k) {
    float value = in[k * n + global_id()];
    int j = k;
    for (; j > 0 && sorted[j - 1] > value; --j) sorted[j] = sorted[j - 1];
    sorted[j] = value;
  }
  return sorted[length / 2];
}
__global__ void median_local(const float* in, float* out, int n, int length) {
  float own[count];
  out[global_id()] = median_by_insertion(in, n, length, own);
}
__global__ void median_shared(const float* in, float* out, int n, int length) {
  __shared__ float own[128][count];
  out[global_id()] = median_by_insertion(in, n, length, own[threadIdx.x]);
}

__device__ void diffuse(const float* in, float* out, int n, int steps) {
  float own[wide], sum = 0;
#pragma unroll
  for (int k = 0; k < wide; ++k) own[k] = in[k % count * n + global_id()] + k;
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int k = 0; k < wide; ++k) own[k] += 0.01f * own[(k + 17) % wide];
  }
#pragma unroll
  for (float value : own) sum += value;
  out[global_id()] = sum;
}
__global__ void diffuse_registers(const float* in, float* out, int n, int steps) {
  diffuse(in, out, n, steps);
}
__global__ void __launch_bounds__(1024, 2)
    diffuse_spilled(const float* in, float* out, int n, int steps) {
  diffuse(in, out, n, steps);
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 17;
  float *in = upload<float>(count * n, unit), *out = zeros<float>(n);
  median_local<<<n / 128, 128>>>(in, out, n, count);
  report("median_local", out, n);
  median_shared<<<n / 128, 128>>>(in, out, n, count);
  report("median_shared", out, n);
  diffuse_registers<<<n / 128, 128>>>(in, out, n, 20);
  report("diffuse_registers", out, n);
  diffuse_spilled<<<n / 128, 128>>>(in, out, n, 20);
  report("diffuse_spilled", out, n);
}
