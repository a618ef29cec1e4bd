// The papers and their key, as HTML without scripts.
#pragma once

#include <string>
#include <vector>

#include "autograder/quiz/quiz.hpp"

namespace gpulab {

/// Prints one student to a page. A quiz without parts is left out.
std::string quiz_papers(const std::vector<Quiz>& quizzes);
/// Also lists those quizzes, with the reasons.
std::string quiz_key(const std::vector<Quiz>& quizzes);

}  // namespace gpulab
