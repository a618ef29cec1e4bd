// Prefix sums of segments of 1,024 values.
#include "../probe.cuh"

constexpr int segment = 1024;

__global__ void scan_serial(const int* in, int* out) {
  int first = global_id() * segment, sum = 0;
  for (int k = 0; k < segment; ++k) out[first + k] = sum += in[first + k];
}

__global__ void scan_doubling(const int* in, int* out) {
  __shared__ int sums[segment];
  int t = threadIdx.x;
  sums[t] = in[global_id()];
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();
    int left = t >= stride ? sums[t - stride] : 0;
    __syncthreads();
    sums[t] += left;
  }
  out[global_id()] = sums[t];
}

__global__ void scan_tree(const int* in, int* out) {
  __shared__ int sums[segment];
  int t = threadIdx.x, i = blockIdx.x * segment + t;
  sums[t] = in[i];
  sums[t + segment / 2] = in[i + segment / 2];
  for (int stride = 1; stride < segment; stride *= 2) {
    __syncthreads();
    int k = (t + 1) * 2 * stride - 1;
    if (k < segment) sums[k] += sums[k - stride];
  }
  for (int stride = segment / 4; stride > 0; stride /= 2) {
    __syncthreads();
    int k = (t + 1) * 2 * stride - 1;
    if (k + stride < segment) sums[k + stride] += sums[k];
  }
  __syncthreads();
  out[i] = sums[t];
  out[i + segment / 2] = sums[t + segment / 2];
}

__device__ int warp_prefix(int value) {
  for (int stride = 1; stride < 32; stride *= 2) {
    int left = __shfl_up_sync(~0u, value, stride);
    if (threadIdx.x % 32 >= stride) value += left;
  }
  return value;
}
__global__ void scan_shuffles(const int* in, int* out) {
  __shared__ int totals[32];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int sum = warp_prefix(in[global_id()]);
  if (lane == 31) totals[warp] = sum;
  __syncthreads();
  if (warp == 0) totals[lane] = warp_prefix(totals[lane]);
  __syncthreads();
  out[global_id()] = warp > 0 ? sum + totals[warp - 1] : sum;
}

int main(int argc, char** argv) {
  const int segments = scale_from(argc, argv) * 1024, n = segments * segment;
  int *in = upload<int>(n, [](int i) { return noise(i) % 100; }), *out = zeros<int>(n);
  scan_serial<<<segments / 64, 64>>>(in, out);
  report("scan_serial", out, n);
  scan_doubling<<<segments, segment>>>(in, out);
  report("scan_doubling", out, n);
  scan_tree<<<segments, segment / 2>>>(in, out);
  report("scan_tree", out, n);
  scan_shuffles<<<segments, segment>>>(in, out);
  report("scan_shuffles", out, n);
}
