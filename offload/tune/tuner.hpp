// Finds out, by trying, which loops are worth a GPU.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "offload/tune/comparison.hpp"
#include "offload/tune/workbench.hpp"

namespace gpulab::offload {

struct TuningSettings {
  std::uint64_t seed = 7;
  int most_trials = 150;
  double budget_seconds = 120;
  double tolerance = default_tolerance;
  bool counts_start_up = true;
};

/// In seconds, over all the times that the loop runs.
struct LoopTimes {
  std::optional<double> cpu;
  std::optional<double> gpu;  ///< With the copies made for it, while all other loops are there too.
  bool is_launched = true;  ///< Not if it is never reached, or its tests always send it to the CPU.
};

struct Tuning {
  Choice choice;
  std::vector<LoopTimes> loops;
  std::string method;  ///< Of the search; empty if there was none.
  int trials = 0;
  int rejected = 0;  ///< For another output, or a failure.
  double original_seconds = 0;
  std::optional<double> best_seconds;  ///< Of the fastest variant that uses the GPU, kept or not.
  std::optional<double> chosen_seconds;
  std::optional<double> start_up_seconds;
  std::optional<std::pair<std::uint64_t, std::uint64_t>> bytes_copied;
  std::vector<std::string> notes;
};

/// Throws if the original cannot be run and compared, or no variant can be.
Tuning tune(const Plan& plan, const Workbench& workbench, const TuningSettings& settings);

}  // namespace gpulab::offload
