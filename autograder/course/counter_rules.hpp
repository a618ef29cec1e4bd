// Reads a step's counter rules, from lab.yaml or course.yaml.
#pragma once

#include <vector>

#include "autograder/course/course.hpp"

namespace gpulab {

class Entry;

/// Throws "FILE:LINE: cause" for a mistake.
std::vector<Rule> read_rules(const Entry& list, const Case& last_case);

}  // namespace gpulab
