// What the instructor decides in overrides.yaml: see docs/class.md.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "autograder/classroom/classroom.hpp"

namespace gpulab {

struct Override {
  enum class Kind { step, written, add, score, late, days_late, extension, attempt };

  Kind kind = Kind::step;
  std::string target{};            ///< A step's name with its lab's, or a lab's id.
  double value = 0;                ///< Points, days or a number; for `late`, 1 or 0.
  std::optional<ClockTime> due{};  ///< With an extension.
  std::string reason{};
  std::string key{};    ///< A digest of all that the file says about it.
  std::string place{};  ///< "FILE:LINE"
};

struct Overrides {
  std::map<std::string, double> written_points;  ///< What a lab's written answers are out of.
  std::map<std::string, std::vector<Override>> by_student;

  [[nodiscard]] const std::vector<Override>& of(const Student& student) const;
  /// The student's first of that kind, or null.
  [[nodiscard]] const Override* find(const Student& student, Override::Kind kind) const;
};

/// Throws "FILE:LINE: cause" for a mistake.
Overrides load_overrides(const Classroom& room, const std::vector<Student>& students);

/// Writes a file that overrides nothing and shows how to, unless there is one.
void offer_overrides_file(const Classroom& room);

}  // namespace gpulab
