// How long does one load take? One thread walks a trail, and needs each load to find the next.
#include "stopwatch.cuh"

constexpr int hops = 16384;
constexpr int gap = 64;  // 256 bytes, so that no load brings the next one's data along.

// The trail holds zeros, but the compiler cannot know that, so every hop waits for its load.
__global__ void walk(const int* trail, int stops, int* end) {
  int found = 0;
  for (int hop = 0; hop < hops; ++hop) found = trail[(hop & (stops - 1)) * gap + found];
  *end = found;
}

// Reads more than L2 can hold, which pushes everything else out of it.
__global__ void crowd_out(const int4* other, int* end) {
  if (other[blockIdx.x * blockDim.x + threadIdx.x].x != 0) *end = 1;
}

int main() {
  constexpr int other_count = 1 << 22;  // 64 MiB
  int* trail = zeros<int>(hops * gap);
  int4* other = zeros<int4>(other_count);
  int* end = zeros<int>(1);
  const auto hop_ns = [&](int stops) {
    return 1000 * microseconds([&] { walk<<<1, 1>>>(trail, stops, end); }) / hops;
  };

  hop_ns(16);  // A kernel's first launch also loads its code.
  printf("L1    %4.0f ns a load: the same 16 places over and over\n", hop_ns(16));
  crowd_out<<<other_count / 256, 256>>>(other, end);
  printf("DRAM  %4.0f ns a load: every place is new\n", hop_ns(hops));
  printf("L2    %4.0f ns a load: the same walk again, too long for L1\n", hop_ns(hops));
}
