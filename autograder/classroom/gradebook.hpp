// Fills in one column of a gradebook that Canvas or Moodle exported, and changes no other byte.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "autograder/classroom/marks.hpp"
#include "autograder/system/csv.hpp"

namespace gpulab {

struct FilledGradebook {
  std::string text;
  std::vector<std::string> remarks;  ///< What was filled in, and what was not and why.
};

class Gradebook {
 public:
  /// An empty `column` is the only one that could be meant. With `scale`, a full score becomes that
  /// column's own maximum. Throws "FILE: cause".
  Gradebook(std::string bytes, const std::string& file, const std::string& column, bool scale);

  /// As far as the status in an English worksheet of Moodle's says so.
  [[nodiscard]] bool says_late(const Student& student) const;
  [[nodiscard]] FilledGradebook fill(const std::vector<Marks>& everyone) const;

 private:
  bool find_header();
  void choose_column(const std::string& file, const std::string& column);
  [[nodiscard]] std::optional<std::size_t> column_named(const std::string& name) const;
  [[nodiscard]] std::vector<std::size_t> likely_columns() const;
  [[nodiscard]] std::size_t maximum_column() const;
  [[nodiscard]] std::vector<std::size_t> naming_columns() const;
  [[nodiscard]] std::vector<const CsvRow*> rows_of(const Student& student) const;
  /// As it is written, which also shows the decimal sign. Empty if the file does not say.
  [[nodiscard]] std::string maximum() const;

  std::string text_;
  bool scale_;
  char separator_ = ',';
  std::string lms_;
  std::vector<std::string> header_;
  std::vector<CsvRow> rows_;  ///< Those below the header.
  std::size_t id_column_ = 0;
  std::size_t grade_column_ = 0;
};

}  // namespace gpulab
