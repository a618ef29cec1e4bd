// Which step file a student meant by a file's name and the folders above it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "autograder/course/course.hpp"

namespace gpulab {

/// Best first.
enum class Fit {
  exact,    ///< But for letter case, an LMS's "-1" or " (1)", or an added ".txt".
  renamed,  ///< "jane_1_regional_final.cu", "1_regional.cpp"
  partial,  ///< "regional.cu", "step1.cu"
  none,
};

/// `wanted` is "1_regional.cu" or "answers.md".
Fit fit_of(const fs::path& path, const fs::path& wanted);

/// "util.h" of "util.h.txt".
fs::path without_added_txt(const fs::path& path);
/// For a student's own header, by the file's name alone. It is `renamed` in another letter case,
/// with an LMS's "-1" or " (1)", or with an added ".txt", and `partial` where spaces, punctuation
/// or accents differ too.
Fit header_fit_of(const fs::path& path, const fs::path& wanted);

/// Whether it is named by the lab's id, or like "Lab 3".
bool is_folder_of_lab(const std::string& folder, const std::string& lab_id);

/// The labs of `lab_ids` whose very id is the name of the nearest such folder in `path`, or else
/// those that it mentions, as in "Lab 3/" or "03_atomic_max_answers.md".
struct NamedLabs {
  std::vector<std::string> ids;
  bool by_folder = false;
};
NamedLabs labs_named_by(const fs::path& path, const std::vector<std::string>& lab_ids);

}  // namespace gpulab
