#include "autograder/grading/time_checks.hpp"

#include <algorithm>
#include <limits>

namespace gpulab {
namespace {

/// Two processes take up to this long to wake each other.
constexpr double wake_noise_us = 250;
constexpr double model_tolerance = 1.5;

/// Other programs can only lengthen a wait, so the least of several is nearly free of noise.
double least_overhead_us(std::span<const TimeSample> samples) {
  double least = std::numeric_limits<double>::infinity();
  for (const TimeSample& sample : samples) {
    least = std::min(least, sample.waited_us - sample.reported_us);
  }
  return std::max(least, 0.0);
}

}  // namespace

double unreported_us(std::span<const TimeSample> answer, std::span<const TimeSample> baseline) {
  const double extra = least_overhead_us(answer) - least_overhead_us(baseline);
  return extra > wake_noise_us ? extra : 0;
}

bool model_contradicts(double measured_share, double modelled_share) {
  return modelled_share < 1 && measured_share > model_tolerance * modelled_share;
}

}  // namespace gpulab
