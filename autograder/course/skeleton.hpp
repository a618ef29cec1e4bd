// A step's file as the course gave it out.
#pragma once

#include <optional>
#include <string>

#include "autograder/course/course.hpp"

namespace gpulab {

/// Where a handout, or a course made by `gpulab init`, keeps it.
fs::path kept_skeleton_file(const fs::path& course_root, const Lab& lab, const Step& step);
/// The same for a file's path in the course, such as "labs/03_atomic_max/1_regional.cu".
fs::path kept_skeleton_file(const fs::path& course_root, const fs::path& path);

/// The kept one, or else the newest version with a LAB_TODO that an author of the lab has committed
/// to git.
std::optional<std::string> find_skeleton(const fs::path& course_root, const Lab& lab,
                                         const Step& step);

/// The same for any file that the student starts from.
std::optional<std::string> find_skeleton(const fs::path& course_root, const Lab& lab,
                                         const std::string& name);

/// Makes `text` the skeleton from now on, and keeps the copy that it replaces as NAME.DIGEST.old.
/// Where the skeleton came from git, a later commit of another one takes over again.
void keep_skeleton(const fs::path& course_root, const Lab& lab, const std::string& name,
                   const std::string& text);

/// The newest version of any file in the lab's folder that an author of the lab has committed.
std::optional<std::string> committed_by_author(const Lab& lab, const std::string& file);

}  // namespace gpulab
