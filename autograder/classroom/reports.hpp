// What `gpulab class` writes for the instructor and the students: see docs/class.md.
#pragma once

#include <string>
#include <vector>

#include "autograder/classroom/marks.hpp"

namespace gpulab {

std::string grades_csv(const Classroom& room, const Overrides& overrides,
                       const std::vector<Marks>& everyone);
std::string junit_xml(const std::vector<Marks>& everyone);
/// It holds neither the seed nor anything of another student's.
std::string feedback_text(const Course& course, const Marks& marks);
std::string summary_text(const Classroom& room, const std::vector<Marks>& everyone);

/// The files as they were graded: in submissions/ by student, and in similarity/ by lab.
void lay_out_files(const Classroom& room, const std::vector<Student>& students);

}  // namespace gpulab
