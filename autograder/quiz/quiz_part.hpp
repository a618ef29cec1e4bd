// Chooses a kernel and a launch of one step, and the questions on them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "autograder/quiz/quiz.hpp"
#include "autograder/quiz/step_runs.hpp"

namespace gpulab {

struct PartRequest {
  std::string seed;  ///< Of the draws, for this student and step.
  std::optional<std::uint64_t> most_questions;
  std::optional<std::uint64_t> most_lines;
  std::vector<std::string> asked_kinds{};  ///< These come last.
};

/// Runs the student's code, so it belongs in a worker process. Throws std::runtime_error with the
/// reason if the step gives no question.
QuizPart make_quiz_part(const StepUnderQuiz& subject, const PartRequest& request);

}  // namespace gpulab
