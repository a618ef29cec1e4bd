// The solutions whose peers come with every CUDA toolkit.
#include <algorithm>
#include <climits>
#include <cmath>

#include "autograder/judge/random.hpp"
#include "labs/01_vector_sqrt/steps.hpp"
#include "labs/02_races_cas/steps.hpp"
#include "labs/03_atomic_max/steps.hpp"
#include "solutions/benchmarks/cub_peers.hpp"
#include "solutions/benchmarks/race.hpp"

namespace gpulab::race {
namespace {

using judge::Random;

void sqrt_vs_copy(benchmark::State& state) {
  constexpr int n = 1 << 25;
  const std::vector<double> values = Random(1).values(n, 0.0, 1e6);
  const DeviceArray in(values);
  const DeviceArray<double> out(n);
  const DeviceArray<double> copy(n);
  const auto copy_bytes = [&] {
    CUDA_CHECK(cudaMemcpyAsync(copy.data(), in.data(), in.bytes(), cudaMemcpyDeviceToDevice));
  };
  run(state, on_gpu([&] { vector_sqrt(in.data(), out.data(), n); }), on_gpu(copy_bytes), 0.95);
  require(state, std::ranges::equal(values, out.to_host(), {}, [](double x) { return sqrt(x); }));
}
BENCHMARK(sqrt_vs_copy)->Apply(turns<101>);

void histogram_vs_cub(benchmark::State& state) {
  constexpr int n = 1 << 26;
  const DeviceArray bytes(Random(2).values<unsigned char>(n, 0, 255));
  const DeviceArray<int> bins(bin_count);
  const DeviceArray<int> expected(bin_count);
  run(state, on_gpu([&] { histogram(bytes.data(), n, bins.data()); }),
      cub_histogram(bytes.data(), n, expected.data(), bin_count), 1.0);
  require(state, bins.to_host() == expected.to_host());
}
BENCHMARK(histogram_vs_cub)->Apply(turns<101>);

void maximum_vs_cub(benchmark::State& state) {
  constexpr int n = 1 << 26;
  const DeviceArray values(Random(3).values(n, INT_MIN, INT_MAX));
  const DeviceArray<int> result(1);
  const DeviceArray<int> expected(1);
  run(state, on_gpu([&] { find_max(values.data(), n, result.data()); }),
      cub_max(values.data(), n, expected.data()), 1.0);
  require(state, result.to_host() == expected.to_host());
}
BENCHMARK(maximum_vs_cub)->Apply(turns<101>);

}  // namespace
}  // namespace gpulab::race
