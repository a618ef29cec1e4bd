// Reads a step's cases: those of lab.yaml, and the hidden ones of hidden/cases.yaml.
#pragma once

#include <string>

#include "autograder/course/course.hpp"

namespace gpulab {

class Entry;

/// Letters, digits and '_'.
bool is_identifier(const std::string& text);

/// `top` holds the defaults. The step's `data` and `program` must have been read.
void read_cases(Step& step, const Entry& entry, const Entry& top, const Lab& lab);

/// Does nothing for a lab that has none, as in a handout.
void add_hidden_cases(Lab& lab);

/// Whether this path from a lab's folder lies in its hidden folder.
bool is_hidden_material(const fs::path& name);

}  // namespace gpulab
