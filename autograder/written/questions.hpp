// A lab's questions, and what each student wrote for each of them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "autograder/course/course.hpp"

namespace gpulab {

/// A student's latest answers.md.
struct WrittenAnswers {
  std::string student;
  const Lab* lab;
  std::string text;
};

struct Answer {
  const WrittenAnswers* file;
  int question;
  std::string text;
  bool is_whole_file;  ///< Its number was not found, so it may be anywhere in the file.
};

using TextByQuestion = std::map<int, std::string>;

/// From "## Questions" in the README. A lab that numbers none has one question.
TextByQuestion questions_of(const Lab& lab);
/// Empty where the course has none.
TextByQuestion model_answers_of(const Course& course, const Lab& lab);

/// One for each question. Together they hold all of the file's text.
std::vector<Answer> answers_in(const WrittenAnswers& file);
/// Ordered by lab, question and student.
std::vector<Answer> answers_by_question(const std::vector<WrittenAnswers>& files);

}  // namespace gpulab
