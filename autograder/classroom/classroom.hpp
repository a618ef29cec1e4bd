// A class that is being graded: its folder, its settings and its labs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "autograder/classroom/attempts.hpp"
#include "autograder/classroom/class_folder.hpp"
#include "autograder/classroom/policy.hpp"

namespace gpulab {

/// What a command line says. Whatever it leaves out is as the folder has recorded it.
struct ClassRequest {
  std::string out;
  std::string course{};
  std::vector<std::string> labs{};
  std::string backend{};  ///< "sim" or "gpu"; the caller settles "auto".
  std::optional<std::uint64_t> seed{};
};

class Classroom {
 public:
  /// Stores nothing. Throws if the request contradicts what the folder has recorded.
  explicit Classroom(const ClassRequest& request);

  /// Names the verdict on a step's file and its own headers. It changes with the seed, the backend
  /// and all that the course says about this step, and needs no compiler; a verdict itself says
  /// which tools gave it.
  [[nodiscard]] std::string key_of(const Lab& lab, const Step& step,
                                   const std::vector<SourceFile>& files) const;

  /// Those who were taken in and those who handed in nothing, by name, each with their members and
  /// the instructor's replacement.
  [[nodiscard]] std::vector<Student> complete(std::vector<Student> students,
                                              const std::vector<Person>& people) const;
  /// Those that course.yaml lets count.
  [[nodiscard]] std::vector<Version> versions_of(const Student& student) const;

  ClassFolder folder;
  Course course;
  ClassSettings settings;
  std::vector<Lab> labs;
  ClassPolicy policy;

 private:
  std::map<std::string, std::string> step_digests_;
};

/// Of 53 bits, which any JSON reader keeps exactly.
std::uint64_t secret_seed();

/// "03_atomic_max/1_regional"
std::string name_of(const Lab& lab, const Step& step);

/// Of the files below `folder` but for prose, pictures and those named in `left_out`.
std::string digest_of_folder(const fs::path& folder, const std::vector<std::string>& left_out = {});

}  // namespace gpulab
