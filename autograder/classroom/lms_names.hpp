// Whose a file is, by the name that Canvas or Moodle gave it in a download.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "autograder/classroom/student.hpp"

namespace gpulab {

struct Owner {
  Student student;
  std::string file{};  ///< What the student called it.
  std::optional<bool> late{};
  std::uint64_t upload_id = 0;
};

/// Canvas joins a name, two numbers and a file's name with '_', and a group's name or a file's may
/// hold numbers too. The labs' step files and the known people help to tell them apart.
std::optional<Owner> lms_owner(const std::string& entry, const std::vector<Lab>& labs = {},
                               const std::vector<Person>& people = {});

}  // namespace gpulab
