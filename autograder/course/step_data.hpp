// The data files that a step may read, and how a whole program is run on them.
#pragma once

#include <string>
#include <string_view>

#include "autograder/course/course.hpp"

namespace gpulab {

class Entry;

/// Of all the files in the folder of one case.
inline constexpr std::size_t largest_case_data = std::size_t{64} << 20;

WholeProgram read_program(const Entry& entry);

/// With the case's value for each `$name` and `${name}`, and `$` for `$$`. Throws for a name that
/// the case lacks.
std::string with_parameters(std::string_view text, const Case& which);

/// Sets the case's `data_folder` and `data_files`. Throws if a file that it needs is missing.
void find_data_files(Case& which, const Step& step, const Lab& lab);

/// Cases may share a folder, so no case's `data_files` may hold the expected output of any other.
void withhold_expected_outputs(Lab& lab);

/// The case's data file of this name, which may be one that the step does not see.
std::string read_data_file(const Case& which, const std::string& name);

}  // namespace gpulab
