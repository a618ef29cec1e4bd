// Lab 12: the random numbers that a step must draw, and how far from them it may be.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "autograder/judge/judge.hpp"
#include "vectors.hpp"

namespace langevin {

using Words = std::array<std::uint32_t, 2>;

/// Philox2x32-10.
constexpr Words scrambled(Words counter, std::uint32_t key) {
  for (int round = 0; round < 10; ++round, key += 0x9E3779B9) {
    const std::uint64_t product = std::uint64_t{0xD256D193} * counter[0];
    counter = {static_cast<std::uint32_t>(product >> 32) ^ counter[1] ^ key,
               static_cast<std::uint32_t>(product)};
  }
  return counter;
}

// Known answers of Random123, the library that introduced it.
static_assert(scrambled({0, 0}, 0) == Words{0xFF1DAE59, 0x6CD10DF2});
static_assert(scrambled({0x243F6A88, 0x85A308D3}, 0x13198A2E) == Words{0xDD7CE038, 0xF62A4C12});

/// Which numbers a case uses. One that names a seed starts at tick 0.
struct Draw {
  explicit Draw(gpulab::judge::Trial& trial) {
    if (trial.word("seed").empty()) {
      seed = trial.random().uniform(0U, ~0U);
      first_tick = trial.random().uniform(1, 1'000'000'000);
    } else {
      seed = trial.number("seed");
    }
  }

  /// A row of `count` beads for each tick.
  [[nodiscard]] std::vector<float2> table(std::uint32_t count, std::uint32_t ticks) const {
    const auto uniform = [](std::uint32_t word) { return ((word >> 9) + 0.5) * 0x1p-23; };
    std::vector<float2> noise;
    noise.reserve(std::size_t{count} * ticks);
    for (std::uint32_t t = 0; t < ticks; ++t) {
      for (std::uint32_t i = 0; i < count; ++i) {
        const Words words = scrambled({i, first_tick + t}, seed);
        const double radius = std::sqrt(-2 * std::log(uniform(words[0])));
        const double angle = std::numbers::pi * (2 * uniform(words[1]) - 1);
        noise.push_back({static_cast<float>(radius * std::cos(angle)),
                         static_cast<float>(radius * std::sin(angle))});
      }
    }
    return noise;
  }

  unsigned seed = 0;
  int first_tick = 0;
};

/// The handout's error budget, from NVIDIA's bounds on the intrinsics. It is the same in all steps,
/// since the simulator's intrinsics are more exact than a GPU's, and the two must judge alike.
/// In proportion to the radius: 3e-7 for the angle's roundings, 6e-7 for __sinf and __cosf, 2e-7
/// for __logf far from 1, 4e-7 for the root, and a few roundings more. Near 1, __logf may be off by
/// 4e-7 however small the result, which moves the radius by up to twice that over the radius.
inline double noise_budget(Vector noise) {
  const double radius = noise.length();
  return 2e-6 * radius + 1e-6 / radius;
}

}  // namespace langevin
