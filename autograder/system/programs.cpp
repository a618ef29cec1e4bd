#include "autograder/system/programs.hpp"

#include <unistd.h>

#include <cstdlib>

#include "autograder/system/text.hpp"

namespace gpulab {

std::vector<fs::path> find_programs(const std::string& name) {
  std::vector<fs::path> found;
  const auto consider = [&](const fs::path& file) {
    std::error_code ignored;
    if (!fs::is_regular_file(file, ignored) || access(file.c_str(), X_OK) != 0) return;
    found.push_back(fs::absolute(file));
  };
  if (contains(name, "/")) {
    consider(name);
    return found;
  }
  const char* const path = std::getenv("PATH");
  const std::string folders = replace_all(path != nullptr ? path : "/usr/bin:/bin", ":", "\n");
  for (const fs::path folder : lines_of(folders)) {
    if (folder.is_absolute()) consider(folder / name);  // Never from a submission's folder.
  }
  return found;
}

}  // namespace gpulab
