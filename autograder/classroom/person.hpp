// A member of the class, as a gradebook or a roster lists them.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpulab {

struct Person {
  std::string name;
  std::string lms{};                  ///< "canvas" or "moodle", where there is an `lms_id`.
  std::string lms_id{};               ///< Moodle's differs from one assignment to the next.
  std::vector<std::string> logins{};  ///< Also email addresses and student numbers; case-folded.
  std::string group{};
  std::optional<std::size_t> row{};  ///< Among the gradebook's.
  std::string identifier{};  ///< "Participant 12", which names the files under anonymous marking.

  /// Tells the people of one class apart.
  [[nodiscard]] std::string key() const;
  /// By name, LMS id, login, or email address with or without its domain.
  [[nodiscard]] bool answers_to(const std::string& text) const;
  /// Adds what another list says about the same person.
  void learn_from(const Person& same);
};

/// The one of `people` who is `person`, by a shared id or login, or else by name. Null if there are
/// none or several.
const Person* find_person(const std::vector<Person>& people, const Person& person);

/// As `case_folded` gives it.
const std::string& folded_name(const std::string& name);
/// The words of a name, case-folded and without punctuation.
const std::vector<std::string>& name_words(const std::string& name);
/// "Doe, Jane" is both "Jane Doe" and, as Canvas names a file, "doejane".
bool is_same_name(const std::string& a, const std::string& b);

/// With %XX for what would trouble a file system, a terminal or a CMake list.
std::string safe_name(const std::string& name);

}  // namespace gpulab
