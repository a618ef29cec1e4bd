// Looks for the text of a course's solutions in the files that are about to be handed out.
#pragma once

#include <string>
#include <vector>

#include "autograder/authoring/file_set.hpp"
#include "autograder/course/course.hpp"

namespace gpulab {

/// One line for each file that holds a step's solution or a lab's model answers, of any lab, or
/// most of what that adds to its skeleton and baseline. Layout does not hide it, nor does
/// commenting it out; other names for the variables do.
std::vector<std::string> find_leaks(const Course& course, const FileSet& files);

}  // namespace gpulab
