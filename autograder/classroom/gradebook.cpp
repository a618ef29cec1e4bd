#include "autograder/classroom/gradebook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "autograder/system/encoding.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

constexpr std::string_view digits = "0123456789";

/// Without the blanks, brackets and letter case in which spreadsheets and languages differ.
std::string folded(std::string text) {
  for (const auto& [from, to] : {std::pair("\u00A0", " "), {"\uFF08", "("}, {"\uFF09", ")"}}) {
    text = replace_all(text, from, to);
  }
  return lower_case(join(words_of(text), " "));
}

std::string cell_at(const CsvRow& row, std::size_t column) {
  return column < row.cells.size() ? folded(row.cells[column].text) : "";
}

/// "12" of "12", of "12.0", and of "Participant 12" in any language.
std::string id_in(std::string cell) {
  if (cell.ends_with(".0")) cell.resize(cell.size() - 2);
  return cell.substr(cell.find_last_not_of(digits) + 1);
}

/// "lab 3" and "4711" of "lab 3 (4711)".
std::pair<std::string, std::string> before_and_in_brackets(const std::string& name) {
  const std::size_t open = name.rfind('(');
  if (open == std::string::npos || !name.ends_with(')')) return {name, ""};
  return {std::string(trim(name.substr(0, open))), name.substr(open + 1, name.size() - open - 2)};
}

bool starts_with_participant(const CsvRow& row) {
  const std::string cell = cell_at(row, 0);
  return !id_in(cell).empty() && cell.find_first_of(digits) > 0 && !contains(cell, ",") &&
         !contains(cell, ";") && !contains(row.cells.front().text, "\t");
}

}  // namespace

Gradebook::Gradebook(std::string bytes, const std::string& file, const std::string& column,
                     bool scale)
    : text_(from_utf16(std::move(bytes))), scale_(scale) {
  if (text_.starts_with("PK\3\4") || text_.starts_with("\xD0\xCF")) {
    throw std::runtime_error(file + " is a workbook: give the CSV file that the LMS exports");
  }
  if (!find_header()) {
    throw std::runtime_error(
        file + " is neither a Canvas gradebook, with the columns Student and ID, nor a Moodle " +
        "grading worksheet, whose rows start like 'Participant 12'");
  }
  if (!rows_.empty() && rows_.back().is_cut_short) {
    throw std::runtime_error(
        fmt::format("{}:{}: a quote is never closed", file, rows_.back().line));
  }
  choose_column(file, column);
  if (scale && maximum().empty()) {
    throw std::runtime_error(file + " gives no maximum to scale the scores to");
  }
}

// A title or "sep=;" may stand above it. Moodle's is translated, so it is known by the next row.
bool Gradebook::find_header() {
  for (const std::string lms : {"canvas", "moodle"}) {
    for (const char separator : {',', ';', '\t'}) {
      std::vector<CsvRow> rows = parse_csv(text_, separator);
      std::erase_if(rows, [](const CsvRow& row) {
        return std::ranges::all_of(row.cells, [](auto& cell) { return trim(cell.text).empty(); });
      });
      for (auto row = rows.begin(); row != rows.end(); ++row) {
        header_.clear();
        for (const CsvCell& cell : row->cells) header_.push_back(cell.text);
        const auto id = column_named(lms == "canvas" ? "id" : "identifier");
        const bool fits = lms == "canvas"
                              ? id && (column_named("student") || column_named("section"))
                              : id || (row + 1 != rows.end() && starts_with_participant(row[1]) &&
                                       !cell_at(*row, 1).empty());
        if (!fits || header_.size() < 2) continue;
        lms_ = lms;
        separator_ = separator;
        id_column_ = id.value_or(0);
        rows_.assign(row + 1, rows.end());
        return true;
      }
    }
  }
  return false;
}

std::optional<std::size_t> Gradebook::column_named(const std::string& name) const {
  const auto found = std::ranges::find(header_, name, folded);
  return found == header_.end() ? std::nullopt : std::optional(found - header_.begin());
}

// Canvas ends an assignment's name with its number. In Moodle, whatever the language, the grade's
// heading comes again in "Last modified (grade)".
std::vector<std::size_t> Gradebook::likely_columns() const {
  if (const auto grade = column_named("grade"); grade && lms_ == "moodle") return {*grade};
  std::vector<std::size_t> likely;
  for (std::size_t i = 0; i < header_.size(); ++i) {
    const std::string bracketed = before_and_in_brackets(folded(header_[i])).second;
    if (bracketed.empty()) continue;
    if (lms_ == "canvas" && id_in(bracketed) == bracketed) likely.push_back(i);
    if (lms_ == "moodle" && column_named(bracketed)) likely = {*column_named(bracketed)};
  }
  if (const auto section = column_named("section"); section && likely.empty()) {
    for (std::size_t i = *section + 1; i < header_.size(); ++i) {
      if (!folded(header_[i]).empty()) likely.push_back(i);
    }
  }
  return likely;
}

void Gradebook::choose_column(const std::string& file, const std::string& column) {
  const std::vector<std::size_t> likely = likely_columns();
  std::vector<std::size_t> chosen = column.empty() ? likely : std::vector<std::size_t>();
  std::vector<std::string> choices;
  for (std::size_t i = 0; i < header_.size(); ++i) {
    const std::string name = folded(header_[i]);
    if (i != id_column_ && !column.empty() &&
        (name == folded(column) || before_and_in_brackets(name).first == folded(column))) {
      chosen.push_back(i);
    }
    if (likely.empty() || std::ranges::count(likely, i) > 0) choices.push_back(header_[i]);
  }
  if (chosen.size() != 1) {
    throw std::runtime_error(fmt::format(
        "{}: {}Say with --column which one to fill in:\n  {}", file,
        column.empty() ? "" : fmt::format("{} columns are named '{}'. ", chosen.size(), column),
        printable(join(choices, "\n  "))));
  }
  grade_column_ = chosen.front();
}

std::size_t Gradebook::maximum_column() const {
  return lms_ == "canvas" ? grade_column_
                          : column_named("maximum grade").value_or(grade_column_ + 1);
}

std::vector<std::size_t> Gradebook::naming_columns() const {
  std::vector<std::size_t> naming;
  for (std::size_t i = 0; i < header_.size(); ++i) {
    const std::string name = ' ' + folded(header_[i]);
    if (lms_ == "canvas" ? name == " student" || name.ends_with(" id")
                         : i != grade_column_ && i != maximum_column()) {
      naming.push_back(i);
    }
  }
  return naming;
}

// A student who came in a plain folder has no id, and is known by a name, login or email address.
std::vector<const CsvRow*> Gradebook::rows_of(const Student& student) const {
  const std::string name = folded(student.name);
  const std::vector<std::size_t> naming =
      student.lms.empty() ? naming_columns() : std::vector<std::size_t>();
  std::vector<const CsvRow*> found;
  for (const CsvRow& row : rows_) {
    bool fits = student.lms == lms_ && !student.lms_id.empty() &&
                id_in(cell_at(row, id_column_)) == student.lms_id;
    for (const std::size_t i : naming) {
      const std::string cell = cell_at(row, i);
      fits = fits || cell == name || cell.starts_with(name + '@');
    }
    if (fits && !id_in(cell_at(row, id_column_)).empty()) found.push_back(&row);
  }
  return found;
}

std::string Gradebook::maximum() const {
  for (const CsvRow& row : rows_) {
    const bool is_student = !id_in(cell_at(row, id_column_)).empty();
    if (is_student != (lms_ == "moodle")) continue;
    std::string cell = cell_at(row, maximum_column());
    if (parse_number<double>(replace_all(cell, ",", "."))) return cell;
  }
  return "";
}

bool Gradebook::says_late(const Student& student) const {
  const auto status = column_named("status");
  if (lms_ != "moodle" || !status) return false;
  const std::vector<const CsvRow*> rows = rows_of(student);
  return rows.size() == 1 && contains(cell_at(*rows.front(), *status) + ' ', " late ");
}

FilledGradebook Gradebook::fill(const std::vector<Marks>& everyone) const {
  const std::string decimal_sign = contains(maximum(), ",") ? "," : ".";
  const std::optional<double> most = parse_number<double>(replace_all(maximum(), ",", "."));

  FilledGradebook filled{text_, {}};
  std::map<const CsvRow*, std::vector<const Marks*>> claims;
  for (const Marks& marks : everyone) {
    const std::vector<const CsvRow*> rows = rows_of(*marks.student);
    if (rows.size() == 1) {
      claims[rows.front()].push_back(&marks);
    } else {
      filled.remarks.push_back(marks.student->name + " is left out: " +
                               (rows.empty() ? "no row fits" : "several rows fit"));
    }
  }

  std::size_t count = 0;
  std::size_t growth = 0;  // Modulo its range, where the text shrinks.
  for (const auto& [row, owners] : claims) {
    const Marks& marks = *owners.front();
    const std::string obstacle = owners.size() > 1 ? owners[1]->student->name + " fits the same row"
                                 : cell_at(*row, grade_column_) == "ex"
                                     ? "the gradebook excuses them"
                                 : !marks.review.empty() ? "the score needs your review"
                                                         : "";
    if (!obstacle.empty()) {
      filled.remarks.push_back(marks.student->name + " is left out: " + obstacle);
      continue;
    }
    const double factor = scale_ && marks.max_score > 0 ? *most / marks.max_score : 1;
    // A spreadsheet may have dropped the empty cells at the end of the row.
    const std::size_t last = std::min(grade_column_, row->cells.size() - 1);
    const CsvCell& cell = row->cells[last];
    const std::size_t begin = last == grade_column_ ? cell.begin : cell.end;
    const std::string grade =
        std::string(grade_column_ - last, separator_) +
        csv_cell(replace_all(points_text(marks.score * factor), ".", decimal_sign), separator_);
    filled.text.replace(begin + growth, cell.end - begin, grade);
    growth += grade.size() - (cell.end - begin);
    ++count;
  }

  if (!scale_ && most && !everyone.empty() && *most != everyone.front().max_score) {
    filled.remarks.insert(
        filled.remarks.begin(),
        fmt::format("the scores are out of {} but the column is out of {}; --scale converts them",
                    points_text(everyone.front().max_score), points_text(*most)));
  }
  filled.remarks.insert(filled.remarks.begin(),
                        fmt::format("{} of {} scores are in its column '{}'", count,
                                    everyone.size(), trim(header_[grade_column_])));
  return filled;
}

}  // namespace gpulab
