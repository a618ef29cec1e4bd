#include "autograder/classroom/upload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "autograder/classroom/feedback.hpp"
#include "autograder/system/digest.hpp"
#include "autograder/system/encoding.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

/// Without the blanks that an LMS may change.
std::string digest_of_comment(const std::string& comment) {
  return sha256(join(words_of(comment), "")).substr(0, 16);
}

class Filler {
 public:
  Filler(const Gradebook& gradebook, History& history, const UploadOptions& options)
      : gradebook_(gradebook), history_(history), options_(options) {}

  Upload fill(const std::vector<Marks>& everyone) {
    std::map<std::size_t, std::vector<const Marks*>> claims;
    for (const Marks& marks : everyone) {
      if (marks.has_score()) claim_rows(marks, claims);
    }
    for (const auto& [row, owners] : claims) {
      for (const Marks* const marks : owners) {
        const Marks* const other = marks == owners.front() ? owners.back() : owners.front();
        const std::string obstacle =
            other == marks ? fill_row(row, *marks) : other->student->name + " fits the same row";
        if (!obstacle.empty()) remarks_.push_back(who(row, *marks) + " is left out: " + obstacle);
      }
    }

    std::vector<std::string> remarks = {fmt::format("{} of {} scores are in its column '{}'",
                                                    fillings_.size(), claims.size() + unmatched_,
                                                    trim(gradebook_.column()))};
    const std::optional<double> most = gradebook_.most_points();
    if (!options_.scale && most && *most != everyone.front().max_score) {
      remarks.push_back(
          fmt::format("the scores are out of {} but the column is out of {}; --scale converts them",
                      points_text(everyone.front().max_score), points_text(*most)));
    }
    remarks.insert(remarks.end(), remarks_.begin(), remarks_.end());
    if (gradebook_.lms() == "moodle") {
      remarks.push_back(
          "Moodle's importer skips every row that was graded there after this worksheet was "
          "exported, by an earlier upload too. Before a second upload, export it again." +
          (changed_since_export_.empty()
               ? ""
               : " Otherwise it skips the new scores of " + join(changed_since_export_, ", ")));
    }
    return {gradebook_.with(fillings_), remarks};
  }

 private:
  void claim_rows(const Marks& marks, std::map<std::size_t, std::vector<const Marks*>>& claims) {
    const auto leave_out = [&](const std::string& name) {
      remarks_.push_back(name + " is left out: no row fits");
      ++unmatched_;
    };
    if (marks.student->members.empty()) leave_out(marks.student->name);
    for (const Person& member : marks.student->members) {
      if (member.row) {
        claims[*member.row].push_back(&marks);
      } else {
        leave_out(name_within(*marks.student, member));
      }
    }
  }

  static std::string name_within(const Student& student, const Person& member) {
    return student.is_group() ? fmt::format("{} of {}", one_line(member.name), student.name)
                              : student.name;
  }

  static std::string who(std::size_t row, const Marks& marks) {
    return name_within(*marks.student,
                       *std::ranges::find(marks.student->members, row, &Person::row));
  }

  /// Returns what stops it, if anything does.
  std::string fill_row(std::size_t row, const Marks& marks) {
    const Gradebook::Cells cells = gradebook_.cells_of(row);
    if (cells.grade == "ex") return "the gradebook excuses them";
    if (!marks.is_final()) return "the score needs your review";
    if (cells.is_locked) return "their grade cannot be changed in Moodle";

    const double factor = options_.scale && marks.max_score > 0
                              ? gradebook_.most_points().value() / marks.max_score
                              : 1;
    const std::string grade = points_text(marks.score * factor);
    const std::optional<double> number = decimal_number(cells.grade);
    const std::string old_grade = number ? points_text(*number) : cells.grade;
    std::set<std::string>& own = history_.own_cells(*marks.student);
    const bool is_own = std::ranges::any_of(own, [&](const std::string& earlier) {
      const auto points = parse_number<double>(earlier);
      return earlier == old_grade || (points && points_text(*points * factor) == old_grade);
    });
    const bool is_empty = old_grade.empty() || old_grade == "-";
    if (!is_empty && !is_own && old_grade != grade) {
      if (!options_.overwrite) {
        return fmt::format(
            "it holds {}, which gpulab did not write; --overwrite replaces it with {}",
            one_line(old_grade), grade);
      }
      own.insert(old_grade);
      remarks_.push_back(
          fmt::format("{}: {} replaces {}", who(row, marks), grade, one_line(old_grade)));
    }
    const auto is_other_grade = [&](const std::string& earlier) {
      return earlier != grade && earlier != old_grade && !earlier.starts_with('#');
    };
    if (old_grade != grade && std::ranges::any_of(own, is_other_grade)) {
      changed_since_export_.push_back(who(row, marks));
    }
    own.insert(grade);
    fillings_[row] = {grade, feedback_for(row, marks, cells.feedback)};
    return "";
  }

  std::optional<std::string> feedback_for(std::size_t row, const Marks& marks,
                                          const std::optional<std::string>& old) {
    if (!old) return std::nullopt;
    std::set<std::string>& own = history_.own_cells(*marks.student);
    const std::string comment = feedback_comment(marks);
    own.insert('#' + digest_of_comment(comment));
    if (old->empty() || own.contains('#' + digest_of_comment(*old))) return comment;
    remarks_.push_back(who(row, marks) + " keeps a feedback comment that gpulab did not write");
    return std::nullopt;
  }

  const Gradebook& gradebook_;
  History& history_;
  const UploadOptions& options_;
  std::map<std::size_t, Gradebook::Filling> fillings_;
  std::size_t unmatched_ = 0;
  std::vector<std::string> remarks_;
  std::vector<std::string> changed_since_export_;
};

}  // namespace

Upload fill_gradebook(const Gradebook& gradebook, const std::vector<Marks>& everyone,
                      History& history, const UploadOptions& options) {
  return Filler(gradebook, history, options).fill(everyone);
}

}  // namespace gpulab
