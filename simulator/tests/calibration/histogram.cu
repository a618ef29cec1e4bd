// A 256-bin histogram with global atomics and with a private copy for each block.
#include "probe.cuh"

__global__ void histogram_global(const int* in, int* bins) {
  atomicAdd(&bins[in[global_id()] % 256], 1);
}

__global__ void histogram_shared(const int* in, int* bins, int n) {
  __shared__ int local[256];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = global_id(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&local[in[i] % 256], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 23;
  int *in = upload<int>(n, noise), *bins = zeros<int>(256);
  histogram_global<<<n / 256, 256>>>(in, bins);
  report("histogram_global", bins, 256);
  histogram_shared<<<1056, 256>>>(in, bins, n);
  report("histogram_shared", bins, 256);
}
