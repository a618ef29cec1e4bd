// A student's copy of a course, which builds and grades on its own.
#pragma once

#include <string>
#include <vector>

#include "autograder/authoring/lab_files.hpp"

namespace gpulab {

struct Handout {
  FileSet files;
  std::vector<std::string> notes;  ///< What was left out of the labs' folders.
};

/// Leaves out hidden cases. Throws if a file holds a solution.
Handout make_handout(const Course& course, const std::vector<Lab>& labs,
                     StepEdits edits = StepEdits::are_work);

}  // namespace gpulab
