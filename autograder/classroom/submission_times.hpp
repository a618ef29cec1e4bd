// When each attempt was handed in, from Moodle's worksheet or from a table of the instructor's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "autograder/classroom/student.hpp"

namespace gpulab {

/// What an LMS says about a person's last submission.
struct LmsStatus {
  std::optional<bool> late{};
  std::optional<ClockTime> time{};
  bool is_draft = false;
};

/// The worksheet may be older or newer than the download, so it is believed only where it fits.
void date_last_attempt(Student& student, const LmsStatus& status);

/// Takes the times from a CSV file: see docs/term.md. Returns the rows that fit nobody, in words.
/// Throws "FILE:LINE: cause".
std::vector<std::string> date_attempts(std::vector<Student>& students, const std::string& bytes,
                                       const std::string& file, const std::string& time_zone);

}  // namespace gpulab
