// Pieces of sorts: a bitonic pass, whole small sorts, and the counting pass of a radix sort.
#include "../probe.cuh"

__global__ void bitonic_pass(int* keys, int size, int stride) {
  int i = global_id(), partner = i ^ stride;
  if (partner < i) return;
  int own = keys[i], other = keys[partner];
  if ((own > other) == ((i & size) == 0)) {
    keys[i] = other;
    keys[partner] = own;
  }
}

__global__ void bitonic_shared(const int* in, int* out) {
  __shared__ int keys[512];
  int t = threadIdx.x, first = blockIdx.x * 512;
  keys[t] = in[first + t];
  keys[t + 256] = in[first + t + 256];
  for (int size = 2; size <= 512; size *= 2) {
    for (int stride = size / 2; stride > 0; stride /= 2) {
      __syncthreads();
      int i = 2 * t - (t & (stride - 1)), low = keys[i], high = keys[i + stride];
      if ((low > high) == ((i & size) == 0)) {
        keys[i] = high;
        keys[i + stride] = low;
      }
    }
  }
  __syncthreads();
  out[first + t] = keys[t];
  out[first + t + 256] = keys[t + 256];
}

__global__ void bitonic_shuffles(const int* in, int* out) {
  int key = in[global_id()], lane = threadIdx.x % 32;
  for (int size = 2; size <= 32; size *= 2) {
    for (int stride = size / 2; stride > 0; stride /= 2) {
      int other = __shfl_xor_sync(~0u, key, stride);
      key = ((lane & stride) == 0) == ((lane & size) == 0) ? min(key, other) : max(key, other);
    }
  }
  out[global_id()] = key;
}

__global__ void radix_counts(const int* in, int* out, int n, int shift) {
  int counts[16] = {}, threads = gridDim.x * blockDim.x;
  for (int i = global_id(); i < n; i += threads) ++counts[in[i] >> shift & 15];
  for (int digit = 0; digit < 16; ++digit) out[digit * threads + global_id()] = counts[digit];
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 22;
  int *in = upload<int>(n, noise), *out = zeros<int>(n);
  bitonic_shared<<<n / 16 / 512, 256>>>(in, out);
  report("bitonic_shared", out, n);
  bitonic_shuffles<<<n / 4 / 256, 256>>>(in, out);
  report("bitonic_shuffles", out, n);
  radix_counts<<<512, 256>>>(in, out, n, 8);
  report("radix_counts", out, n);
  bitonic_pass<<<n / 256, 256>>>(in, 1024, 4);
  report("bitonic_pass", in, n);
}
