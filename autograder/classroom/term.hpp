// The assignments of one term: the slip days spent in each, and one table of all their scores.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "autograder/classroom/marks.hpp"

namespace gpulab {

struct TermScore {
  Person person;
  std::optional<double> score{};
  bool is_final = false;
  int slip_days = 0;
  std::optional<int> spent_before{};  ///< For late work: the slip days that were then used up.
};

/// What one class folder reported last.
struct TermAssignment {
  std::string name;    ///< Its labs.
  std::string folder;  ///< As seen from the term's.
  std::optional<ClockTime> due{};
  double max_score = 0;
  std::vector<TermScore> scores{};
};

class Term {
 public:
  /// Stores nothing. Throws if another folder already holds the term's grades for one of the labs.
  Term(const Classroom& room, const fs::path& folder);

  /// The last one that any of its assignments was given.
  [[nodiscard]] fs::path roster() const { return state() / "roster.csv"; }
  [[nodiscard]] fs::path table() const { return folder_ / "term.csv"; }

  /// In assignments that were due earlier. For a group, the most of any member.
  [[nodiscard]] int slip_days_spent(const Student& student) const;

  void create() const;
  /// Stores this class's scores, and writes the table again. Returns what the instructor must do.
  [[nodiscard]] std::vector<std::string> publish(const std::vector<Marks>& everyone) const;

 private:
  [[nodiscard]] fs::path state() const { return folder_ / "term-state"; }
  [[nodiscard]] std::string own_folder() const;
  [[nodiscard]] int spent_by(const Person& person) const;
  /// By due date.
  [[nodiscard]] std::vector<TermAssignment> assignments() const;

  const Classroom& room_;
  fs::path folder_;
  std::vector<Person> people_;  ///< Of the earlier assignments, each once.
  std::vector<int> slip_days_;  ///< For each of them.
};

}  // namespace gpulab
