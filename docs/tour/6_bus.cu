// What it costs to get data to the device at all.
#include <vector>

#include "stopwatch.cuh"

int main() {
  constexpr size_t most = size_t{1} << 24;
  const std::vector<char> host(most);
  char* device = zeros<char>(most);
  for (size_t bytes = 16; bytes <= most; bytes *= 32) {
    const float time = warm_microseconds(
        [&] { CUDA_CHECK(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice)); });
    printf("%8zu bytes: %4.0f microseconds, %6.3f GB/s\n", bytes, time, bytes / time / 1000);
  }
}
