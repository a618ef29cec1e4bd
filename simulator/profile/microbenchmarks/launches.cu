// What it costs to start blocks, to issue work from the host, and to cross the bus.
#include <algorithm>
#include <vector>

#include "bench.cuh"

namespace {

constexpr int calls = 64;

__global__ void do_nothing() {}

double block_ns(int threads, int shared_bytes) {
  constexpr int blocks = 256;
  return ns_each([&](int count) { do_nothing<<<count * blocks, threads, shared_bytes>>>(); }) /
         blocks;
}

// With all the shared memory that it may have, a block waits for the place of the one before.
double turnaround_cycles(const Gpu& gpu, int warps) {
  const int bytes = static_cast<int>(gpu.properties.sharedMemPerBlockOptin);
  CUDA_CHECK(cudaFuncSetAttribute(do_nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  const std::size_t places = gpu.properties.sharedMemPerMultiprocessor / bytes;
  return block_ns(warps * warp_size, bytes) * places * gpu.multiprocessors() * gpu.clock_mhz / 1e3;
}

Work repeated(const Work& call, int count) {
  return [=] {
    for (int i = 0; i < count; ++i) call();
  };
}

// From one call's work to the next in a stream, when the host is far ahead.
double queued_us(const Work& call) {
  constexpr long long head_start = 5'000'000;
  return (device_us(repeated(call, 1 + calls), head_start) - device_us(call, head_start)) / calls;
}

double issue_us(const Work& call) { return host_us(repeated(call, calls)) / calls; }

double copy_us(void* to, const void* from, std::size_t bytes) {
  return host_us([&] {
    CUDA_CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    CUDA_CHECK(cudaDeviceSynchronize());
  });
}

void measure_bus(const Gpu& gpu) {
  const std::size_t bytes = std::min(gpu.table_bytes, std::size_t{32} << 20);
  std::vector<char> pageable(bytes, 1);
  void* pinned = nullptr;
  CUDA_CHECK(cudaMallocHost(&pinned, bytes));

  const auto enqueue = [&] {
    CUDA_CHECK(cudaMemcpyAsync(gpu.table, pinned, 4, cudaMemcpyDefault));
  };
  const auto wait = [&] { CUDA_CHECK(cudaMemcpy(gpu.table, pinned, 4, cudaMemcpyDefault)); };
  const double on_bus = queued_us(enqueue);
  const double on_host = issue_us(enqueue);
  print("copy_us", on_bus);
  print("copy_call_us", on_host);
  print("wake_us", issue_us(wait) - on_bus - on_host);

  const double kilobytes = bytes / 1e3;
  print("pageable_to_device_gb_per_s", kilobytes / copy_us(gpu.table, pageable.data(), bytes));
  print("pageable_to_host_gb_per_s", kilobytes / copy_us(pageable.data(), gpu.table, bytes));
  print("pinned_to_device_gb_per_s", kilobytes / copy_us(gpu.table, pinned, bytes));
  print("pinned_to_host_gb_per_s", kilobytes / copy_us(pinned, gpu.table, bytes));
  CUDA_CHECK(cudaFreeHost(pinned));
}

}  // namespace

void measure_launches(const Gpu& gpu) {
  const auto launch = [] { do_nothing<<<1, warp_size>>>(); };
  print("launch_gap_us", queued_us(launch));
  print("launch_call_us", issue_us(launch));
  print("memset_us", queued_us([&] { CUDA_CHECK(cudaMemsetAsync(gpu.table, 0, 4)); }));
  print("event_us", device_us([] {}));

  constexpr int most_warps = 32;
  print("block_start_ns", block_ns(warp_size, 0));
  const double alone = turnaround_cycles(gpu, 1);
  print("block_turnaround", alone);
  print("warp_start_cycles", (turnaround_cycles(gpu, most_warps) - alone) / (most_warps - 1));
  measure_bus(gpu);
}
