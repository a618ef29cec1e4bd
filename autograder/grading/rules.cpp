#include "autograder/grading/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "autograder/grading/copies.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

/// The launches' mean, each weighted by its time.
double occupancy_of(const sim::Activity& activity) {
  double weighted = 0;
  double time_us = 0;
  for (const sim::LaunchRecord& launch : activity.launches) {
    weighted += launch.occupancy * launch.time_us;
    time_us += launch.time_us;
  }
  return time_us > 0 ? weighted / time_us : 0;
}

std::map<std::string, double> counters_of(const sim::Activity& activity) {
  sim::Counters total;
  std::uint64_t flops = 0;
  sim::Traffic bytes;
  for (const sim::LaunchRecord& launch : activity.launches) {
    total += launch.counters;
    flops += launch.roofline.flops;
    bytes.global.read += launch.traffic.global.read;
    bytes.global.written += launch.traffic.global.written;
    bytes.shared.read += launch.traffic.shared.read;
  }
  // A launch that only resets many words must not hide that the real work contends for one.
  const auto most_atomic = std::ranges::max_element(
      activity.launches, {}, [](const auto& launch) { return launch.counters.global_atomics; });
  if (most_atomic != activity.launches.end()) {
    total.global_atomic_targets = most_atomic->counters.global_atomic_targets;
  }
  const CopySummary copies = summarise_copies(activity.timeline);
  std::map<std::string, double> values = {
      {"bytes_to_device", activity.bytes_to_device},
      {"bytes_to_host", activity.bytes_to_host},
      {"copies_to_device", copies.to_device.count},
      {"copies_to_host", copies.to_host.count},
      {"pageable_bytes", copies.to_device.pageable_bytes + copies.to_host.pageable_bytes},
      {"overlapped_bytes", copies.to_device.overlapped_bytes + copies.to_host.overlapped_bytes},
      {"staged_bytes", activity.staged_bytes},
      {"global_load_bytes", bytes.global.read},
      {"global_store_bytes", bytes.global.written},
      {"shared_load_bytes", bytes.shared.read},
      {"flops", flops},
      {"occupancy", occupancy_of(activity)}};
  for (const sim::CounterField& field : sim::counter_fields()) {
    values.emplace(field.name, total.*field.value);
  }
  return values;
}

/// "NVIDIA A100-SXM4" has the words of "A100".
std::vector<std::string> model_words(const std::string& name) {
  return words_of(replace_all(name, "-", " "));
}

}  // namespace

std::vector<std::string> rule_counter_names() {
  std::vector<std::string> names;
  for (const auto& [name, value] : counters_of({})) names.push_back(name);
  return names;
}

RuleResult apply_rule(const Rule& rule, const sim::Activity& activity, const Case& last_case) {
  const std::map<std::string, double> counters = counters_of(activity);
  double total = 0;
  for (const std::string& name : rule.counters) total += counters.at(name);
  double divisor = 1;
  for (const std::string& name : rule.per) {
    divisor *=
        counters.contains(name) ? counters.at(name) : std::stod(last_case.parameters.at(name));
  }
  const double value = total == 0 ? 0 : total / divisor;  // No sectors for no requests is 0.
  return {rule, value,
          value <= rule.at_most.value_or(value) && value >= rule.at_least.value_or(value)};
}

std::string quantity_of(const Rule& rule) {
  return join(rule.counters, " + ") + (rule.per.empty() ? "" : " per " + join(rule.per, "*"));
}

std::string limits_of(const Rule& rule) {
  std::vector<std::string> limits;
  if (rule.at_least) limits.push_back("at least " + quantity_text(*rule.at_least));
  if (rule.at_most) limits.push_back("at most " + quantity_text(*rule.at_most));
  return join(limits, " and ") + (rule.every_case ? " in every case" : "");
}

std::string quantity_text(double value) {
  if (value >= 1000 && value < 1e18) return with_commas(std::llround(value));
  return fmt::format("{:.4g}", value);
}

std::optional<double> threshold_for_gpu(const Step& step, const std::string& gpu_name) {
  const std::vector<std::string> name = model_words(gpu_name);
  std::optional<double> threshold;
  std::size_t longest = 0;
  for (const auto& [model, speedup] : step.speedups) {
    const bool matches = std::ranges::all_of(model_words(model), [&](const std::string& word) {
      return std::ranges::count(name, word) > 0;
    });
    if (!matches || model.size() <= longest) continue;
    longest = model.size();
    threshold = speedup;
  }
  return threshold;
}

Timing summarise(std::vector<double> samples_us) {
  std::ranges::sort(samples_us);
  const auto quantile = [&](double share) {
    const double place = share * static_cast<double>(samples_us.size() - 1);
    return std::lerp(samples_us[static_cast<std::size_t>(std::floor(place))],
                     samples_us[static_cast<std::size_t>(std::ceil(place))],
                     place - std::floor(place));
  };
  return {quantile(0.5), quantile(0.75) - quantile(0.25)};
}

int score_for(const Step& step, double speedup, double required, bool rules_hold) {
  if (speedup >= required && rules_hold) return step.points;
  // Speedups multiply, so each doubling earns the same.
  double share = 0;
  if (required <= least_real_speedup && !step.speedups.empty()) {
    share = speedup >= required ? 0.5 : 0;
  } else if (speedup > least_real_speedup) {
    share = std::min(std::log(speedup) / std::log(required), 1.0) * (rules_hold ? 1 : 0.5);
  }
  return step.correctness_points +
         static_cast<int>(share * (step.points - step.correctness_points));
}

int score_for(const Step& step, double speedup, double required,
              std::span<const RuleResult> rules) {
  const bool speed_counts = std::ranges::all_of(
      rules, [](const RuleResult& rule) { return rule.holds || !rule.rule.essential; });
  if (!speed_counts) return step.correctness_points;
  return score_for(step, speedup, required, std::ranges::all_of(rules, &RuleResult::holds));
}

}  // namespace gpulab
