#include "autograder/authoring/verification.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "autograder/authoring/lab_files.hpp"
#include "autograder/authoring/leaks.hpp"
#include "autograder/authoring/new_lab.hpp"
#include "autograder/authoring/words.hpp"
#include "autograder/course/selection.hpp"

namespace gpulab {
namespace {

/// A file to hand in for a step, and what to make of its grade.
struct Specimen {
  std::string source;
  std::function<LabCheck(const StepResult&)> check;
};

class Verifier {
 public:
  Verifier(const Course& course, const Lab& lab) : course_(course), lab_(lab) {}

  [[nodiscard]] std::optional<Specimen> solution(const Step& step) const {
    return Specimen{read_file(solution_file(course_, lab_, step)), check_solution};
  }

  [[nodiscard]] std::optional<Specimen> skeleton(const Step& step) const {
    const std::string text = skeleton_to_give(course_, lab_, step, StepEdits::are_the_skeleton);
    return Specimen{replace_word(text, "LAB_TODO", "(void)"), check_skeleton};
  }

  /// That of the last step before this one with the same function.
  [[nodiscard]] std::optional<Specimen> earlier_solution(const Step& step) const {
    const Step* earlier = nullptr;
    for (const Step& each : lab_.steps) {
      if (each.id == step.id) break;
      if (each.function == step.function && !each.optional) earlier = &each;
    }
    if (earlier == nullptr || !fs::exists(solution_file(course_, lab_, *earlier))) return {};
    return Specimen{
        read_file(solution_file(course_, lab_, *earlier)),
        [earlier](const StepResult& result) { return check_earlier_solution(result, *earlier); }};
  }

  [[nodiscard]] std::optional<Specimen> public_solution(const Step& step) const {
    if (lab_.variant_of.empty()) return {};
    // The course may have dropped the original.
    const Course home = fs::exists(course_.root / "labs" / lab_.variant_of / "lab.yaml")
                            ? course_
                            : load_course(installation().source_root);
    const Lab origin = load_lab(home, lab_.variant_of);
    const auto twin = std::ranges::find_if(
        origin.steps, [&](const Step& each) { return names_id(number_of(step.id), each.id); });
    if (twin == origin.steps.end()) return {};
    return Specimen{with_function_renamed(read_file(solution_file(home, origin, *twin)),
                                          twin->function, step.function),
                    [is_renamed = twin->function != step.function](const StepResult& result) {
                      return check_public_solution(result, is_renamed);
                    }};
  }

 private:
  static fs::path solution_file(const Course& course, const Lab& lab, const Step& step) {
    return course.root / "solutions" / lab.id / step.file_name();
  }

  const Course& course_;
  const Lab& lab_;
};

std::vector<LabCheck> check_given_files(const Course& course, const Lab& lab) {
  std::vector<LabCheck> checks;
  if (!fs::exists(lab.folder / "README.md")) {
    checks.push_back({LabCheck::Rating::problem, "there is no README.md for students to read"});
  }
  try {
    std::vector<std::string> left_out;
    const FileSet given = files_of_lab(course, lab, StepEdits::are_the_skeleton, left_out);
    for (const std::string& leak : find_leaks(course, given)) {
      checks.push_back({LabCheck::Rating::problem, leak});
    }
  } catch (const std::runtime_error& error) {
    checks.push_back({LabCheck::Rating::problem, std::string("no handout: ") + error.what()});
  }
  return checks;
}

}  // namespace

LabChecks verify_lab(const Compiler& compiler, const Course& course, const Lab& lab,
                     GradeOptions options, GradeListener& listener) {
  LabChecks checks = {{"", check_given_files(course, lab)}};
  const Verifier verifier(course, lab);
  // One round for each kind of file, so that a lab's steps compile side by side.
  for (const auto attempt_for : {&Verifier::solution, &Verifier::skeleton,
                                 &Verifier::earlier_solution, &Verifier::public_solution}) {
    const ScratchFolder answers;
    Lab round = lab;
    round.steps.clear();
    std::map<std::string, Specimen> attempts;
    for (const Step& step : lab.steps) {
      try {
        const std::optional<Specimen> attempt = (verifier.*attempt_for)(step);
        if (!attempt) continue;
        put_in_place(answers.path() / lab.id / step.file_name(), attempt->source);
        attempts[step.id] = *attempt;
        round.steps.push_back(step);
        round.steps.back().compare_with_cpu = false;
      } catch (const std::runtime_error& error) {
        checks[step.id].push_back({LabCheck::Rating::problem, error.what()});
      }
    }
    if (attempts.empty()) continue;
    options.answers = answers.path();
    const GradeReport report = grade(compiler, course, {round}, options, listener);
    for (const StepResult& result : report.labs.front().steps) {
      checks[result.step.id].push_back(attempts.at(result.step.id).check(result));
    }
  }
  return checks;
}

}  // namespace gpulab
