// Makes the two folders of a new lab from those of another.
#pragma once

#include <string>

#include "autograder/authoring/file_set.hpp"
#include "autograder/course/course.hpp"

namespace gpulab {

/// `request` is an id, or a name that gets the next number. Throws if the number is taken.
std::string new_lab_id(const Course& course, const std::string& request);

/// By path in a course: labs/ID/ and solutions/ID/.
FileSet copy_of_lab(const Course& course, const Lab& lab, const std::string& id);
/// The same for the lab that a new one starts from.
FileSet copy_of_template(const std::string& id);

/// Also gives each step's function a name of its own, and records where the lab came from.
FileSet variant_of_lab(const Course& course, const Lab& lab, const std::string& id);

/// Renames a step's function where a source file declares or calls it.
std::string with_function_renamed(std::string source, const std::string& from,
                                  const std::string& to);

}  // namespace gpulab
