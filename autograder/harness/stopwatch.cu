#include <cuda_runtime.h>

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>

#include "autograder/harness/stopwatch.hpp"

namespace gpulab::harness {
namespace {

constexpr long long head_start_cycles = head_start_us * 2000;  // At 2 GHz.

// Reading evicts the step's data as writing would, but leaves no dirty line for the step to write
// back. The buffer holds zeros, so the store never happens; it only keeps the loads alive.
__global__ void evict_l2(int4* zeros, std::size_t count) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  int seen = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) {
    const int4 words = zeros[i];
    seen |= words.x | words.y | words.z | words.w;
  }
  if (seen != 0) zeros->x = seen;
}

// Keeps the device busy, so that it never waits for the host between the two events. It ends by
// itself, so a step that synchronises cannot deadlock against it.
__global__ void give_host_a_head_start() {
  const long long start = clock64();
  while (clock64() - start < head_start_cycles) {
  }
}

void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "the grader's stopwatch failed: %s\n", cudaGetErrorString(error));
  std::exit(EXIT_FAILURE);
}

struct Stopwatch {
  int4* zeros = nullptr;
  std::size_t count = 0;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  bool head_start = false;
  std::chrono::steady_clock::time_point host_start;

  Stopwatch() {
    int l2_bytes = 0;
    require(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, 0));
    count = 4 * static_cast<std::size_t>(l2_bytes) / sizeof(int4);
    require(cudaMalloc(&zeros, count * sizeof(int4)));
    require(cudaMemset(zeros, 0, count * sizeof(int4)));
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&stop));
  }
};

Stopwatch& stopwatch() {
  static Stopwatch instance;
  return instance;
}

// The events are in the default stream, which orders every stream but the non-blocking ones.
bool has_non_blocking_stream = false;

}  // namespace

void start_stopwatch() {
  Stopwatch& watch = stopwatch();
  if (cudaCtxResetPersistingL2Cache() != cudaSuccess) cudaGetLastError();  // Older GPUs lack it.
  watch.head_start = !has_non_blocking_stream;
  watch.host_start = std::chrono::steady_clock::now();
  evict_l2<<<1024, 256>>>(watch.zeros, watch.count);
  if (watch.head_start) {
    give_host_a_head_start<<<1, 1>>>();
  } else {
    require(cudaDeviceSynchronize());
  }
  require(cudaEventRecord(watch.start));
}

double stop_stopwatch() {
  Stopwatch& watch = stopwatch();
  if (has_non_blocking_stream) cudaDeviceSynchronize();
  cudaEventRecord(watch.stop);
  if (cudaDeviceSynchronize() != cudaSuccess) return 0;
  if (watch.head_start && has_non_blocking_stream) {
    // The step's first such stream may have run before the first event.
    const auto elapsed = std::chrono::steady_clock::now() - watch.host_start;
    return std::chrono::duration<double, std::micro>(elapsed).count();
  }
  float milliseconds = 0;
  require(cudaEventElapsedTime(&milliseconds, watch.start, watch.stop));
  return 1e3 * milliseconds;
}

// The linker's --wrap sends the step's calls here.
cudaError_t real_create(cudaStream_t*, unsigned) asm("__real_cudaStreamCreateWithFlags");
cudaError_t real_create(cudaStream_t*, unsigned, int) asm("__real_cudaStreamCreateWithPriority");
cudaError_t create(cudaStream_t*, unsigned) asm("__wrap_cudaStreamCreateWithFlags");
cudaError_t create(cudaStream_t*, unsigned, int) asm("__wrap_cudaStreamCreateWithPriority");

cudaError_t create(cudaStream_t* stream, unsigned flags) {
  if ((flags & cudaStreamNonBlocking) != 0) has_non_blocking_stream = true;
  return real_create(stream, flags);
}

cudaError_t create(cudaStream_t* stream, unsigned flags, int priority) {
  if ((flags & cudaStreamNonBlocking) != 0) has_non_blocking_stream = true;
  return real_create(stream, flags, priority);
}

}  // namespace gpulab::harness
