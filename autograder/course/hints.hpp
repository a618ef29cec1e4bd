// The hints of a step in lab.yaml, and the failures that they answer.
#pragma once

#include <string>
#include <vector>

#include "autograder/course/course.hpp"

namespace gpulab {

class Entry;

/// Needs the step's cases and rules, which `when` may name. Throws "FILE:LINE: cause".
std::vector<Hint> read_hints(const Entry& entry, const Step& step);

/// How `when` names the parameters of a case: "m=3" and "n=5".
std::vector<std::string> parameter_tags(const Case& which);

}  // namespace gpulab
