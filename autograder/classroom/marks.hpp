// A student's marks: the verdicts on the files, the written answers, lateness and the overrides.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "autograder/classroom/lateness.hpp"
#include "autograder/classroom/overrides.hpp"
#include "autograder/written/marking_sheet.hpp"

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

/// One term of a score.
struct Part {
  std::optional<double> points{};  ///< Nothing while it is not known.
  bool is_instructors = false;
  std::string files{};  ///< The fingerprint of those that earn it, if any do.

  bool operator==(const Part&) const = default;
};
using Parts = std::map<std::string, Part>;

/// It points into the classroom and the student that it was made from.
struct Marks {
  const Student* student = nullptr;
  Version version{};  ///< The files that count.
  std::vector<StepMark> steps{};
  std::map<std::string, double> written{};  ///< By lab, where they are marked.
  std::vector<std::string> overrides{};     ///< In words, with their reasons.
  std::vector<std::string> comments{};      ///< On the written answers.
  std::vector<std::string> review{};        ///< Why the score is not final; empty if it is.
  /// What may be wrong with the score, and goes to review until the instructor accepts it.
  std::vector<std::string> queries{};
  Parts parts{};
  Lateness lateness{};
  double late_penalty = 0;
  double score = 0;
  double max_score = 0;
  int exit_status = 0;

  /// Not for one who handed in nothing, unless an override gives it.
  [[nodiscard]] bool has_score() const;
  [[nodiscard]] std::optional<double> known_score() const;
  [[nodiscard]] bool is_final() const { return review.empty(); }
  [[nodiscard]] std::vector<std::string> notes() const;
};

/// The part that stands for all others where an override sets the score.
inline constexpr const char* whole_score = "the whole score";
inline constexpr const char* added_points = "added points";

/// The versions whose steps need a verdict.
std::vector<Version> versions_to_grade(const Classroom& room, const Overrides& overrides,
                                       const Student& student);

/// Of the latest attempt, the best or the one that an override chooses.
Marks marks_of(const Classroom& room, const Student& student, const Overrides& overrides,
               const MarkingSheet& sheet, int slip_days_left);

/// Those of the latest attempt.
std::vector<WrittenAnswers> written_answers_of(const Classroom& room, const Student& student);

/// "01_scale/2_fast is set to 25"
std::string override_text(const Override& decision, const Overrides& overrides);

/// To two decimals at most: "30", "7.5".
std::string points_text(double points);

}  // namespace gpulab
