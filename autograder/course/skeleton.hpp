// A step's file as the course gave it out.
#pragma once

#include <optional>
#include <string>

#include "autograder/course/course.hpp"

namespace gpulab {

/// Where a handout, or a course made by `gpulab init`, keeps it.
fs::path kept_skeleton_file(const fs::path& course_root, const Lab& lab, const Step& step);

/// That file, or else the newest version with a LAB_TODO that an author of the lab has committed
/// to git.
std::optional<std::string> find_skeleton(const fs::path& course_root, const Lab& lab,
                                         const Step& step);

/// The newest version of any file in the lab's folder that an author of the lab has committed.
std::optional<std::string> committed_by_author(const Lab& lab, const std::string& file);

}  // namespace gpulab
