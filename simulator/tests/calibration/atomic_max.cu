// The maximum of an array: one global atomic, regional atomics, and on-chip reduction.
#include "probe.cuh"

__global__ void max_global(const int* in, int* best) { atomicMax(best, in[global_id()]); }

// The textbook regional form: a thread that raises its region's maximum tries the global one.
template <int Regions, int Pitch>
__device__ void max_regional(const int* in, int* best, int* regions, int region) {
  int value = in[global_id()];
  if (atomicMax(&regions[region % Regions * Pitch], value) < value) atomicMax(best, value);
}
__global__ void max_regions_8(const int* in, int* best, int* r) {
  max_regional<8, 1>(in, best, r, global_id());
}
__global__ void max_regions_32(const int* in, int* best, int* r) {
  max_regional<32, 1>(in, best, r, global_id());
}
__global__ void max_regions_1024(const int* in, int* best, int* r) {
  max_regional<1024, 1>(in, best, r, global_id());
}
__global__ void max_regions_8192(const int* in, int* best, int* r) {
  max_regional<8192, 1>(in, best, r, global_id());
}
__global__ void max_regions_by_block(const int* in, int* best, int* r) {
  max_regional<256, 32>(in, best, r, blockIdx.x);
}

__global__ void max_shared(const int* in, int* best) {
  __shared__ int block_best;
  if (threadIdx.x == 0) block_best = 0;
  __syncthreads();
  atomicMax(&block_best, in[global_id()]);
  __syncthreads();
  if (threadIdx.x == 0) atomicMax(best, block_best);
}

__global__ void max_shuffle(const int4* in, int* best, int quads) {
  int value = 0;
  for (int i = global_id(); i < quads; i += gridDim.x * blockDim.x) {
    int4 q = in[i];
    value = max(max(value, max(q.x, q.y)), max(q.z, q.w));
  }
  for (int d = 16; d > 0; d /= 2) value = max(value, __shfl_down_sync(~0u, value, d));
  if (threadIdx.x % 32 == 0) atomicMax(best, value);
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 23, blocks = n / 256;
  int *in = upload<int>(n, noise), *best = zeros<int>(1);
  max_global<<<blocks, 256>>>(in, best);
  report("max_global", best, 1);
  max_regions_8<<<blocks, 256>>>(in, best, zeros<int>(8192));
  report("max_regions_8", best, 1);
  max_regions_32<<<blocks, 256>>>(in, best, zeros<int>(8192));
  report("max_regions_32", best, 1);
  max_regions_1024<<<blocks, 256>>>(in, best, zeros<int>(8192));
  report("max_regions_1024", best, 1);
  max_regions_8192<<<blocks, 256>>>(in, best, zeros<int>(8192));
  report("max_regions_8192", best, 1);
  max_regions_by_block<<<blocks, 256>>>(in, best, zeros<int>(8192));
  report("max_regions_by_block", best, 1);
  max_shared<<<blocks, 256>>>(in, best);
  report("max_shared", best, 1);
  max_shuffle<<<528, 256>>>((const int4*)in, best, n / 4);
  report("max_shuffle", best, 1);
}
