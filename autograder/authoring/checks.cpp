#include "autograder/authoring/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {
namespace {

using Rating = LabCheck::Rating;

/// Another nvcc, or the noise of a GPU, moves a speedup by about this factor.
constexpr double least_margin = 1.1;

/// The grade in words, with `rating` unless gpulab could not grade the file.
LabCheck reported(Rating rating, const std::string& what, const StepResult& result,
                  const std::string& advice = "") {
  const bool is_graded = exit_status_for(result.status) != 2;
  const std::string grade =
      result.status == Status::passed ? "passes" : fmt::format("is {}", name_of(result.status));
  return {is_graded ? rating : Rating::unknown,
          fmt::format("{} {}: {}{}", what, grade, result.message,
                      is_graded && !advice.empty() ? ". " + advice : "")};
}

bool is_near_threshold(const StepResult& result) {
  const std::optional<double> speedup = result.speedup();
  if (!speedup || !result.required_speedup) return false;
  return std::max(*speedup / *result.required_speedup, *result.required_speedup / *speedup) <
         least_margin;
}

}  // namespace

LabCheck check_solution(const StepResult& result) {
  const std::string what = "the solution";
  if (result.status != Status::passed) return reported(Rating::problem, what, result);
  if (!is_near_threshold(result)) return reported(Rating::ok, what, result);
  return reported(Rating::warning, what, result, "That leaves good answers little room.");
}

LabCheck check_skeleton(const StepResult& result) {
  const std::string what = "without its LAB_TODO, the skeleton";
  if (result.status == Status::build_error || result.status == Status::rejected) {
    return reported(Rating::problem, what, result, "Students would start from an error.");
  }
  if (result.status == Status::passed) return reported(Rating::problem, what, result);
  if (result.score == 0) return reported(Rating::ok, what, result);
  return reported(Rating::problem, what, result,
                  fmt::format("It earns {} of the points for no work.", result.score));
}

LabCheck check_earlier_solution(const StepResult& result, const Step& earlier) {
  const std::string what = "the solution of " + earlier.id;
  if (result.status == Status::passed) {
    return reported(Rating::problem, what, result, "Raise the speedup, or add a counter rule.");
  }
  if (result.status == Status::too_slow && is_near_threshold(result) &&
      std::ranges::all_of(result.rules, &RuleResult::holds)) {
    return reported(Rating::warning, what, result, "It nearly passes.");
  }
  return reported(Rating::ok, what, result);
}

LabCheck check_public_solution(const StepResult& result, bool is_renamed) {
  const std::string what =
      is_renamed ? "once its function is renamed, the public solution" : "the public solution";
  if (result.status != Status::passed) return reported(Rating::ok, what, result);
  return reported(is_renamed ? Rating::warning : Rating::problem, what, result,
                  "Change what the step computes.");
}

}  // namespace gpulab
