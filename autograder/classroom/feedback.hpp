// What a student is told. It holds neither the seed nor anything of another student's.
#pragma once

#include <string>
#include <vector>

#include "autograder/classroom/marks.hpp"

namespace gpulab {

std::string feedback_text(const Course& course, const Marks& marks);

/// The scores and the instructor's reasons, as HTML for Moodle's feedback column.
std::string feedback_comment(const Marks& marks);

/// The feedback with each final score, under the names by which Canvas or Moodle finds its student.
std::vector<ZipFile> feedback_files(const Course& course, const std::vector<Marks>& everyone);

}  // namespace gpulab
