// labs/NN_name/hidden/: the cases and judges that students never get.
#pragma once

#include <string>
#include <vector>

#include "autograder/authoring/file_set.hpp"
#include "autograder/course/course.hpp"

namespace gpulab {

/// For a path from the course's root.
bool is_in_hidden_folder(const fs::path& path);

/// Throws if a file that stays includes one that goes. `notes` gets one line for each such folder.
void drop_hidden_files(FileSet& files, const Lab& lab, std::vector<std::string>& notes);

/// Also adds the lab's other files that only hidden ones name.
void add_hidden_files(FileSet& files, const Lab& lab);

}  // namespace gpulab
