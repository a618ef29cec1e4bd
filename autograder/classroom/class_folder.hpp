// What a class's output folder remembers between runs. Each file appears whole or not at all, so
// any number of graders may share the folder, and be killed at any moment.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "autograder/classroom/student.hpp"
#include "autograder/grading/result.hpp"

namespace gpulab {

struct ClassSettings {
  std::uint64_t seed = 0;
  std::string backend;  ///< "sim" or "gpu".
  std::vector<std::string> labs{};
  std::vector<std::string> downloads{};  ///< What was taken in, to hide from the answers.
  std::string gradebook_column{};
  bool scale_to_gradebook = false;
  std::string term{};  ///< Its folder, as seen from the class's; empty for none.
};

/// The grade of one file, which every student who handed in that file shares.
struct Verdict {
  std::string tools{};        ///< A digest of what graded it.
  std::string graded_with{};  ///< The same in words; empty if the grader died.
  Status status = Status::grader_error;
  int score = 0;
  std::string message{};
  std::string details{};                ///< For the student; without the seed.
  std::vector<std::string> findings{};  ///< Their kinds, each once.
  double speedup = 0;                   ///< 0 where it was not timed.
  double time_us = 0;
  bool is_measured = false;
};

class ClassFolder {
 public:
  explicit ClassFolder(const fs::path& path);

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] fs::path state() const { return path_ / "state"; }
  [[nodiscard]] fs::path replacements() const { return path_ / "replacements"; }
  [[nodiscard]] fs::path overrides() const { return path_ / "overrides.yaml"; }
  [[nodiscard]] fs::path marking_sheet() const { return path_ / "marking.csv"; }
  [[nodiscard]] fs::path grades() const { return path_ / "grades.csv"; }
  [[nodiscard]] fs::path filled_gradebook() const { return path_ / "gradebook.csv"; }
  [[nodiscard]] fs::path history() const { return state() / "history.json"; }
  [[nodiscard]] fs::path unfinished_download() const { return state() / "unfinished"; }
  // Copies of the instructor's files, so that later runs need not name them again.
  [[nodiscard]] fs::path exported_gradebook() const { return state() / "gradebook.csv"; }
  [[nodiscard]] fs::path roster() const { return state() / "roster.csv"; }
  [[nodiscard]] fs::path times() const { return state() / "times.csv"; }

  /// For its owner alone. Refuses a folder that holds something else.
  void create() const;

  [[nodiscard]] std::optional<ClassSettings> settings() const;
  void store(const ClassSettings& settings) const;

  /// By name.
  [[nodiscard]] std::vector<Student> students() const;
  void store(const Student& student) const;

  /// Nothing also for one that a power cut has damaged.
  [[nodiscard]] std::optional<Verdict> verdict(const std::string& key) const;
  void store(const std::string& key, const Verdict& verdict) const;

  /// Held until the descriptor is closed or its process dies.
  [[nodiscard]] Descriptor lock(const std::string& name) const;
  [[nodiscard]] std::optional<Descriptor> try_lock(const std::string& name) const;

 private:
  fs::path path_;
};

/// Like replace_file, but it makes the folders above, and leaves a file that is already right.
void update_file(const fs::path& path, std::string_view text);

}  // namespace gpulab
