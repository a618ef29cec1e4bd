// What course.yaml says about attempts, due dates and late work: see docs/term.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "autograder/classroom/clock_time.hpp"
#include "autograder/course/course.hpp"

namespace gpulab {

class Entry;

struct LatePolicy {
  double points_per_day = 0;
  double percent_per_day = 0;
  std::vector<double> percent_by_day{};  ///< The whole penalty after 1 day, after 2, and so on.
  int grace_minutes = 0;

  /// Never more than the score.
  [[nodiscard]] double penalty(double score, int days) const;
  /// Each day that has begun counts.
  [[nodiscard]] int days_late(ClockTime handed_in, ClockTime due) const;
};

struct ClassPolicy {
  bool counts_best_attempt = false;
  std::string time_zone{};
  std::optional<ClockTime> due{};    ///< The last of the labs' due dates.
  std::optional<LatePolicy> late{};  ///< Only with a due date.
  int slip_days = 0;                 ///< For the whole term.
};

inline constexpr int most_days = 365;

/// Both throw "FILE:LINE: cause" for a mistake.
ClassPolicy load_policy(const Course& course, const std::vector<Lab>& labs);
ClockTime read_due_date(const Entry& entry, const std::string& time_zone);

double number_between(const Entry& entry, double least, double most);

}  // namespace gpulab
