// Following random links, in tables that fit in L1, in L2 and in neither.
#include "../probe.cuh"

__device__ void follow(const int* next, int* out, int size, int hops) {
  int node = global_id() * 61 % size;
  for (int hop = 0; hop < hops; ++hop) node = next[node];
  out[global_id()] = node;
}
__global__ void one_thread_small(const int* next, int* out, int size, int hops) {
  follow(next, out, size, hops);
}
__global__ void one_warp_large(const int* next, int* out, int size, int hops) {
  follow(next, out, size, hops);
}
__global__ void many_warps_medium(const int* next, int* out, int size, int hops) {
  follow(next, out, size, hops);
}
__global__ void many_warps_large(const int* next, int* out, int size, int hops) {
  follow(next, out, size, hops);
}

/// One cycle through all nodes. The size is a power of two.
const int* links(int size) {
  return upload<int>(size, [=](unsigned i) { return (i * 1664525u + 1013904223u) % size; });
}

int main(int argc, char** argv) {
  const int scale = scale_from(argc, argv), threads = 1 << 16;
  const int small = 1 << 9, medium = 1 << 19, large = 1 << 24;
  const int* far = links(large);
  int* out = zeros<int>(threads);
  one_thread_small<<<1, 1>>>(links(small), out, small, scale * 1500);
  report("one_thread_small", out, threads);
  one_warp_large<<<1, 32>>>(far, out, large, scale * 150);
  report("one_warp_large", out, threads);
  many_warps_medium<<<threads / 128, 128>>>(links(medium), out, medium, scale * 48);
  report("many_warps_medium", out, threads);
  many_warps_large<<<threads / 128, 128>>>(far, out, large, scale * 12);
  report("many_warps_large", out, threads);
}
