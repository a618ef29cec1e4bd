// The first stage of a class: a download, the settings and the lists go into its folder.
#pragma once

#include <string>
#include <vector>

#include "autograder/classroom/class_lists.hpp"

namespace gpulab {

/// Takes in `download`, unless it is empty, and before it one that a killed run left unfinished.
/// With `only`, it takes just those students' files. Returns the whole class.
std::vector<Student> update_records(Classroom& room, const ClassLists& lists,
                                    const std::string& download,
                                    const std::vector<std::string>& only);

}  // namespace gpulab
