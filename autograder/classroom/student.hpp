// Whoever gets one score: a person or a group, with everything that they have handed in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "autograder/classroom/clock_time.hpp"
#include "autograder/classroom/person.hpp"
#include "autograder/classroom/submission.hpp"

namespace gpulab {

struct Attempt {
  Submission submission{};
  std::string download{};       ///< The name of the folder or archive that brought it.
  std::uint64_t upload_id = 0;  ///< Canvas's number for its last file, which grows with time.
  std::int64_t changed_ns = 0;  ///< When its newest file was written, as the download says.
  std::optional<bool> late{};   ///< As the LMS says.
  std::optional<ClockTime> time{};
};

struct Student {
  std::string name;      ///< Unique in the class, and safe as a file's name.
  std::string lms{};     ///< "canvas", "moodle" or empty.
  std::string lms_id{};  ///< Canvas's user id, or Moodle's number for a participant or a group.
  std::vector<Attempt> attempts{};  ///< The oldest first.

  // The rest is not stored: each run works it out from the instructor's files.
  std::optional<Attempt> replacement{};
  std::vector<Person> members{};         ///< Who gets the score. Empty if no list has them.
  std::vector<std::string> notes{};      ///< About who they are, and when they handed in.
  std::vector<std::string> queries{};    ///< The same, where the instructor must accept it.
  std::vector<std::string> conflicts{};  ///< Why it is not clear who gets the score.

  [[nodiscard]] bool is_absent() const { return attempts.empty() && !replacement; }
  /// Without the LMS's id.
  [[nodiscard]] std::string plain_name() const;
  [[nodiscard]] bool is_group() const;
};

/// By name, with or without its id, by LMS id, or by what a member answers to.
std::vector<const Student*> students_named(const std::vector<Student>& students,
                                           const std::string& request);
/// Throws unless exactly one fits.
const Student& student_named(const std::vector<Student>& students, const std::string& request);
Student& student_named(std::vector<Student>& students, const std::string& request);

}  // namespace gpulab
