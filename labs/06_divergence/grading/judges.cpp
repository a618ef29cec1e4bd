// Lab 06: test data and the CPU references.
// One CPU core would need a long time for a million hashes, so the large cases repeat a pool of
// random jobs, and each is worked out once.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "../hashes.cuh"
#include "../steps.hpp"
#include "autograder/judge/judge.hpp"

namespace {

using gpulab::judge::Close;
using gpulab::judge::Trial;

constexpr int pool_size = 8192;

template <typename T>
std::vector<T> random_bits(Trial& trial) {
  return trial.random().values<T>(pool_size, 0, std::numeric_limits<T>::max());
}

template <typename T>
std::vector<T> picked(const std::vector<T>& pool, const std::vector<int>& picks) {
  std::vector<T> result(picks.size());
  std::ranges::transform(picks, result.begin(), [&](int pick) { return pool[pick]; });
  return result;
}

/// The lengths of the pool's jobs. Unless the case says otherwise, one in eight is long.
std::vector<int> make_rounds(Trial& trial) {
  if (trial.word("jobs") == "longest") return std::vector<int>(pool_size, round_limit - 1);
  if (trial.word("jobs") == "shortest") return trial.random().values(pool_size, 0, 1);
  if (trial.word("jobs") == "any") return trial.random().values(pool_size, 0, round_limit - 1);
  std::vector<int> rounds = trial.random().values(pool_size, 0, 15);
  for (int job = 0; job < pool_size; job += 8) {
    rounds[job] = trial.random().uniform(round_limit / 2, round_limit - 1);
  }
  return rounds;
}

}  // namespace

GPULAB_JUDGE(hash_fields, trial) {
  const int n = trial.number("n");
  const std::vector<uint32_t> pool = random_bits<uint32_t>(trial);
  const std::vector<int> picks = trial.random().values(n, 0, pool_size - 1);
  const auto words = trial.input("words", picked(pool, picks));
  const auto out = trial.output<uint32_t>("out", n);

  trial.call(words, out, n);

  std::array<std::vector<uint32_t>, 4> hashes;
  for (int field = 0; field < 4; ++field) {
    for (const uint32_t word : pool) hashes[field].push_back(hash_field(field, word));
  }
  trial.expect_equal(out, [&](std::size_t i) { return hashes[i % 4][picks[i]]; });
}

GPULAB_JUDGE(array_sum, trial) {
  const int n = trial.number("n");
  const bool fractions = trial.word("data") == "fractions";
  std::vector<float> data = trial.random().values<float>(n, -1.0F, 3.0F);
  if (!fractions) {
    // -1, 1 or 2, and never 0, so that any one value left out or taken twice shows.
    for (float& value : data) value = value < 0 ? -1.0F : value < 2 ? 1.0F : 2.0F;
  }
  const auto values = trial.input("values", data);
  const auto result = trial.output<float>("result", 1);

  trial.call(values, n, result);

  double sum = 0;
  double size = 0;
  for (const float value : data) {
    sum += value;
    size += std::abs(value);
  }
  // Floats hold every whole number up to 2^24, so such sums are exact in any order. Otherwise each
  // of the n - 1 additions rounds a partial sum, which is at most `size`.
  const bool exact = !fractions && size <= 0x1p24;
  trial.expect_close(result, [&](std::size_t) {
    return Close{sum, exact ? 0 : n * 0x1p-24 * size};
  });
}

GPULAB_JUDGE(stretch_keys, trial) {
  const int n = trial.number("n");
  const std::vector<uint64_t> key_pool = random_bits<uint64_t>(trial);
  const std::vector<int> round_pool = make_rounds(trial);
  const std::vector<int> picks = trial.random().values(n, 0, pool_size - 1);
  const auto keys = trial.input("keys", picked(key_pool, picks));
  const auto rounds = trial.input("rounds", picked(round_pool, picks));
  const auto out = trial.output<uint64_t>("out", n);
  const auto scratch = trial.output<int>("scratch", n + 1024);

  trial.call(keys, rounds, out, n, scratch);

  std::vector<uint64_t> stretched(pool_size);
  std::ranges::transform(key_pool, round_pool, stretched.begin(), stretch);
  trial.expect_equal(out, [&](std::size_t i) { return stretched[picks[i]]; });
}
