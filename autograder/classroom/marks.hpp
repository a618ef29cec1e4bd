// A student's marks: the verdicts on the files, and then the instructor's overrides.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "autograder/classroom/overrides.hpp"

namespace gpulab {

struct StepMark {
  const Lab* lab = nullptr;
  const Step* step = nullptr;
  std::optional<Verdict> verdict{};
  std::string status{};  ///< The verdict's, "not-started", "unclear" or "pending".
  std::string message{};
  std::optional<double> score{};  ///< Nothing where only the instructor can say.
  bool is_overridden = false;

  [[nodiscard]] bool has_passed() const;
};

/// It points into the classroom and the student that it was made from.
struct Marks {
  const Student* student = nullptr;
  std::vector<StepMark> steps{};
  std::map<std::string, double> written{};  ///< By lab, where they are marked.
  std::vector<std::string> overrides{};     ///< In words, with their reasons.
  std::vector<std::string> review{};        ///< Why the score is not final; empty if it is.
  double score = 0;
  double max_score = 0;
  bool late = false;
  int exit_status = 0;
};

/// `late` is what the LMS says.
Marks marks_of(const Classroom& room, const Student& student, bool late,
               const Overrides& overrides);

/// To two decimals at most: "30", "7.5".
std::string points_text(double points);

}  // namespace gpulab
