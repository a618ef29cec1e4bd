// Sorts a class's files by student: as Canvas or Moodle names them, or by folder or archive.
#pragma once

#include <string>
#include <vector>

#include "autograder/classroom/submission.hpp"

namespace gpulab {

struct Student {
  std::string name;      ///< Unique in the class, and safe as a file's name.
  std::string lms{};     ///< "canvas", "moodle" or empty.
  std::string lms_id{};  ///< Canvas's user id, or Moodle's participant number.
  bool late = false;
  Submission submission{};
};

struct Intake {
  std::vector<Student> students;     ///< By name.
  std::vector<std::string> ignored;  ///< Files that belong to no student.
};

struct IntakeOptions {
  fs::path skipped{};          ///< A folder that may lie among the submissions and is none of them.
  bool is_by_student = false;  ///< Surely neither one submission nor a class inside a folder.
};

/// Throws only if the whole cannot be read; a student's troubles are in their submission.
Intake read_submissions(const fs::path& folder_or_archive, const Course& course,
                        const std::vector<Lab>& labs, const IntakeOptions& options);

}  // namespace gpulab
