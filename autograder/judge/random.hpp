// Seeded test data that is the same with every compiler and standard library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

namespace gpulab::judge {

/// SplitMix64.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }

  /// A number from `low` to `high`, both included.
  template <typename T>
  T uniform(T low, T high) {
    if constexpr (std::is_floating_point_v<T>) {
      const double unit = static_cast<double>(static_cast<std::int64_t>(bits() >> 11)) * 0x1p-53;
      return static_cast<T>(low + unit * (static_cast<double>(high) - low));
    } else {
      const auto first = static_cast<std::uint64_t>(low);
      const std::uint64_t range = static_cast<std::uint64_t>(high) - first;
      if (range == std::numeric_limits<std::uint64_t>::max()) return static_cast<T>(bits());
      const __uint128_t scaled = static_cast<__uint128_t>(bits()) * (range + 1);
      return static_cast<T>(first + static_cast<std::uint64_t>(scaled >> 64));
    }
  }

  /// `count` such numbers.
  template <typename T>
  std::vector<T> values(std::size_t count, T low, T high) {
    std::vector<T> result(count);
    Random local = *this;  // Stays in a register: `result` cannot alias it.
    for (T& value : result) value = local.uniform(low, high);
    *this = local;
    return result;
  }

 private:
  std::uint64_t state_;
};

}  // namespace gpulab::judge
