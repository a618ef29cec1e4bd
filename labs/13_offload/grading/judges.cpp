// Lab 13: test data and the CPU references.
#include <cmath>
#include <cstddef>

#include "autograder/judge/judge.hpp"

using gpulab::judge::Close;

namespace {

using Real = long double;

Real area_on_cpu(double from, double to, int steps) {
  const Real width = (Real{to} - from) / steps;
  Real sum = 0;
  for (int i = 0; i < steps; ++i) {
    const Real x = from + (i + Real{0.5}) * width;
    sum += 4 / (1 + x * x);
  }
  return sum * width;
}

/// In any order, a sum of positive terms loses at most one rounding for each, besides their own
/// few.
Close sum_of(long double exact, int steps) {
  const auto value = static_cast<double>(exact);
  return {value, (steps + 32) * 0x1p-51 * value};
}

}  // namespace

GPULAB_JUDGE(midpoint_area, trial) {
  const int steps = trial.number("steps");
  const bool is_pi = trial.word("data") == "pi";
  const double scale = trial.word("data") == "wide" ? steps / 4.0 : 1;
  const double from = is_pi ? 0 : scale * trial.random().uniform(-1.0, -0.2);
  const double to = is_pi ? 1 : scale * trial.random().uniform(1.1, 2.0);
  const auto scratch = trial.output<double>("scratch", 2 * static_cast<std::size_t>(steps));
  const auto area = trial.output<double>("area", 1);

  trial.call(from, to, steps, scratch, area);

  trial.expect_close(area,
                     [&](std::size_t) { return sum_of(area_on_cpu(from, to, steps), steps); });
}

GPULAB_JUDGE(arc_length, trial) {
  const int steps = trial.number("steps");
  const double from = trial.random().uniform(-0.8, -0.5);
  const double to = trial.random().uniform(0.2, 0.4);
  const auto length = trial.output<double>("length", 1);

  trial.call(from, to, steps, length);

  const long double width = (static_cast<long double>(to) - from) / steps;
  const auto height = [&](int i) { return std::sqrt(1 - (from + i * width) * (from + i * width)); };
  long double exact = 0;
  for (int i = 0; i < steps; ++i) exact += std::hypot(width, height(i + 1) - height(i));
  trial.expect_close(length, [&](std::size_t) { return sum_of(exact, steps); });
}
