// Asks what races without a barrier. It removes the barrier and runs the race check.
#pragma once

#include <optional>
#include <vector>

#include "autograder/quiz/draw.hpp"
#include "autograder/quiz/excerpt.hpp"
#include "autograder/quiz/step_runs.hpp"

namespace gpulab {

/// The lines that hold a barrier and nothing else.
std::vector<NumberedLine> barriers_in(const Excerpt& excerpt);

/// The step must have no race in `cases`. Nothing if no barrier gives a question with one answer.
std::optional<Question> question_on_race(const StepUnderQuiz& subject, const Excerpt& excerpt,
                                         const std::vector<Case>& cases, Draw& draw);

}  // namespace gpulab
