// What the instructor has been shown so far. Against it, each run finds the scores that have
// changed, those that have fallen, and the decisions whose files are gone.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "autograder/classroom/marks.hpp"

namespace gpulab {

struct ScoreChange {
  std::string when;  ///< In UTC.
  std::string student;
  std::optional<double> before;
  std::optional<double> after;
  bool is_final = false;
  std::string cause;
};

struct ShownMarks {
  std::optional<double> score{};
  Parts parts{};
  Fingerprints handed_in{};  ///< Of the latest attempt, without replacements.
  Parts accepted{};          ///< The last known points of each part, from which a fall is measured.
  std::set<std::string> answered{};  ///< Digests of the queries that the instructor has accepted.
  bool has_been_final = false;
  std::map<std::string, std::string> newcomers{};  ///< A query for each member who moved here.
};

class History {
 public:
  /// A folder that has grades and no history gets one from them and from its students.
  explicit History(const Classroom& room);
  void store() const;

  /// Sends the marks to review where they have fallen, or hold a query that is not accepted. With
  /// `accept`, those that are still as they were shown become final. Returns whether they are.
  /// Throws for a new override that cannot be meant.
  bool examine(Marks& marks, const Overrides& overrides, bool accept);

  /// Notes how the examined marks of the whole class differ from those that were shown last.
  void record(const std::vector<Marks>& everyone);

  [[nodiscard]] const std::vector<ScoreChange>& changes() const { return changes_; }
  /// They stay new until `announce`, so that a run that is killed hides none.
  [[nodiscard]] std::vector<ScoreChange> new_changes() const;
  void announce() { announced_ = changes_.size(); }

  /// What gpulab has put in a cell of the gradebook, or may replace there; the oldest first.
  std::vector<std::string>& own_values(const std::string& cell) { return own_values_[cell]; }
  /// The score that a gpulab without a history may have put there.
  [[nodiscard]] std::optional<double> score_before_history(const Student& student) const;

 private:
  void load();
  void begin_from_grades();
  /// The other student whose score the member was shown to get. Empty if there is none.
  [[nodiscard]] std::string former_owner(const Student& student, const Person& member) const;
  void question_members(Marks& marks);
  void record_moves(const std::vector<Marks>& everyone, const std::string& now);
  void question_decisions(Marks& marks, const Overrides& overrides, const Fingerprints& handed_in);

  const Classroom& room_;
  std::map<std::string, ShownMarks> shown_;
  /// By the digest of an override or a replacement: the fingerprint of the files that it judged.
  std::map<std::string, std::string> judged_;
  std::map<std::string, std::string>
      owners_;  ///< By Person::key, the student whose score they get.
  std::map<std::string, std::vector<std::string>> own_values_;
  std::map<std::string, double> scores_before_history_;
  std::vector<ScoreChange> changes_;
  std::size_t announced_ = 0;
  bool trusts_overrides_ = false;  ///< They were in force before there was a history.
};

}  // namespace gpulab
