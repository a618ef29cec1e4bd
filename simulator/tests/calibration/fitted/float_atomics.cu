// Sums and maxima of floats through atomics and compare-and-swap loops.
#include "../probe.cuh"

__global__ void sum_each_thread(const float* in, float* total) {
  atomicAdd(total, in[global_id()]);
}

__global__ void sum_each_warp(const float* in, float* total) {
  float sum = in[global_id()];
  for (int stride = 16; stride > 0; stride /= 2) sum += __shfl_xor_sync(~0u, sum, stride);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void sum_in_shared(const float* in, float* total) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[global_id()]);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

__global__ void deposit_doubles(const float* in, double* cells, int count) {
  float position = in[global_id()] * (count - 1);
  int cell = position;
  atomicAdd(&cells[cell], cell + 1 - position);
  atomicAdd(&cells[cell + 1], position - cell);
}

__global__ void maximum_by_cas(const float* in, float* maxima, int count) {
  float value = in[global_id()];
  int* slot = (int*)&maxima[global_id() % count];
  int seen = 0;
  while (__int_as_float(seen) < value) {
    int assumed = seen;
    seen = atomicCAS(slot, assumed, __float_as_int(value));
    if (seen == assumed) break;
  }
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 20, count = 4096;
  float *in = upload<float>(n, unit), *out = zeros<float>(count);
  double* cells = zeros<double>(count);
  sum_each_thread<<<n / 16 / 256, 256>>>(in, out);
  report("sum_each_thread", out, 1);
  sum_each_warp<<<n / 256, 256>>>(in, out);
  report("sum_each_warp", out, 1);
  sum_in_shared<<<n / 8 / 128, 128>>>(in, out);
  report("sum_in_shared", out, 1);
  deposit_doubles<<<n / 2 / 256, 256>>>(in, cells, count);
  report("deposit_doubles", cells, count);
  maximum_by_cas<<<n / 2 / 256, 256>>>(in, out, count);
  report("maximum_by_cas", out, count);
}
