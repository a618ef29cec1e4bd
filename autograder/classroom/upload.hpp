// Decides which scores go into the gradebook, and says why the others do not.
#pragma once

#include <string>
#include <vector>

#include "autograder/classroom/gradebook.hpp"
#include "autograder/classroom/history.hpp"

namespace gpulab {

struct UploadOptions {
  bool scale = false;      ///< A full score becomes the column's own maximum.
  bool overwrite = false;  ///< Also marks that gpulab did not write.
};

struct Upload {
  std::string text;
  std::vector<std::string> remarks;  ///< What was filled in, and what was not and why.
};

/// Notes in `history` what it writes.
Upload fill_gradebook(const Gradebook& gradebook, const std::vector<Marks>& everyone,
                      History& history, const UploadOptions& options);

}  // namespace gpulab
