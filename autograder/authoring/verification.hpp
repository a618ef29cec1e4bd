// Grades a lab's solutions, and the files that must not pass it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "autograder/authoring/checks.hpp"
#include "autograder/grading/grader.hpp"

namespace gpulab {

/// By step, or under "" for the lab as a whole.
using LabChecks = std::map<std::string, std::vector<LabCheck>>;

/// `options.answers` is ignored.
LabChecks verify_lab(const Compiler& compiler, const Course& course, const Lab& lab,
                     GradeOptions options, GradeListener& listener);

}  // namespace gpulab
