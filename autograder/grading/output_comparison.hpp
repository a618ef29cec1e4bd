// Compares what a program printed with what it should print.
#pragma once

#include <optional>
#include <string_view>

#include "autograder/grading/result.hpp"

namespace gpulab {

/// Line by line: numbers within the program's tolerance, and other text exactly. Blank lines, its
/// ignored lines and the amount of white space do not count. Nothing if they agree.
std::optional<Failure> compare_output(std::string_view printed, std::string_view expected,
                                      const WholeProgram& program);

}  // namespace gpulab
