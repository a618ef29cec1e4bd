// The instructor's lists: the gradebook, the roster and the times of submission. The class's folder
// keeps a copy of each, so that a later run need not name it again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "autograder/classroom/gradebook.hpp"
#include "autograder/classroom/term.hpp"

namespace gpulab {

/// Those that this command line names.
struct ListFiles {
  std::string gradebook{};
  std::string roster{};
  std::string times{};
};

class ClassLists {
 public:
  /// Stores nothing. Throws "FILE: cause".
  ClassLists(const Classroom& room, const ListFiles& given, const std::optional<Term>& term);
  void store() const;

  [[nodiscard]] const std::optional<Gradebook>& gradebook() const { return gradebook_; }
  [[nodiscard]] std::vector<Person> people(const std::vector<Student>& students) const;

  /// Classroom::complete, and the attempts dated. Adds to `notes` what fits nobody.
  [[nodiscard]] std::vector<Student> complete(const std::vector<Student>& students,
                                              std::vector<std::string>& notes) const;

 private:
  struct List {
    std::string name;
    std::string bytes;
    std::vector<fs::path> copies;  ///< To be written.
  };

  /// The given file, or else its first copy.
  static std::optional<List> open(const std::string& given, const std::vector<fs::path>& copies);

  const Classroom& room_;
  const std::optional<Term>& term_;
  std::optional<List> export_;
  std::optional<List> roster_;
  std::optional<List> times_;
  std::optional<Gradebook> gradebook_;
  std::vector<Person> listed_;
};

}  // namespace gpulab
