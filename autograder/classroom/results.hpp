// The last stage of a class: marks for everyone, checked against the history, and all the reports.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "autograder/classroom/class_lists.hpp"
#include "autograder/classroom/history.hpp"
#include "autograder/quiz/copied_files.hpp"

namespace gpulab {

struct ResultOptions {
  std::vector<std::string> accepted{};  ///< The names of students.
  bool accept_all = false;
  bool overwrite = false;
};

class ClassResults {
 public:
  /// Stores nothing. It reads the folder afresh, since the instructor may have marked answers, or
  /// another run taken files in, while the class was graded.
  ClassResults(const Classroom& room, const ClassLists& lists, const std::optional<Term>& term,
               const ResultOptions& options);

  [[nodiscard]] const Marks& of(const std::string& student) const;

  /// Prints the summary, or with `is_brief` only the scores that have changed.
  void publish(bool is_brief);

 private:
  void write_written_answers() const;
  void write_feedback() const;
  [[nodiscard]] std::vector<CopyFlag> copies() const;

  const Classroom& room_;
  const ClassLists& lists_;
  const std::optional<Term>& term_;
  bool overwrite_;
  std::vector<std::string> remarks_;
  std::vector<Student> students_;
  Overrides overrides_;
  History history_;
  std::vector<Marks> marks_;
};

/// Throws "FILE:LINE: cause".
MarkingSheet load_marking_sheet(const ClassFolder& folder);

}  // namespace gpulab
