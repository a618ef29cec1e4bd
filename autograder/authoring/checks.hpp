// What `gpulab verify` makes of the grade of each file that it hands in.
#pragma once

#include <string>

#include "autograder/grading/result.hpp"

namespace gpulab {

struct LabCheck {
  enum class Rating { ok, warning, problem, unknown };

  Rating rating;
  std::string text;
};

LabCheck check_solution(const StepResult& result);
/// Of the skeleton with its LAB_TODO taken out, as a student would first try it.
LabCheck check_skeleton(const StepResult& result);
LabCheck check_earlier_solution(const StepResult& result, const Step& earlier);
/// `is_renamed` where its function had to be given the variant's name.
LabCheck check_public_solution(const StepResult& result, bool is_renamed);

}  // namespace gpulab
