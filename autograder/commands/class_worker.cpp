// What `gpulab class` starts for each file.
#include <memory>

#include "autograder/classroom/verdict.hpp"
#include "autograder/commands/subcommand.hpp"
#include "autograder/course/selection.hpp"
#include "autograder/headers/includes.hpp"

namespace gpulab {
namespace {

struct WorkerArguments {
  ClassRequest request;
  std::string step;
  ClassTools tools;
};

int grade_for_class(const WorkerArguments& arguments) {
  const Classroom room(arguments.request);
  std::vector<Lab> labs = room.labs;
  narrow(labs, arguments.step, "");
  const Lab& lab = labs.front();
  const Step& step = lab.steps.front();
  const std::vector<SourceFile> files = files_of_step(step, [&](const std::string& name) {
    const fs::path file = fs::path("labs") / lab.id / name;
    return fs::is_regular_file(file) ? std::optional(read_file(file)) : std::nullopt;
  });
  if (files.empty()) throw std::runtime_error("there is no labs/" + place_of(lab, step));
  room.folder.store(room.key_of(lab, step, files), reach_verdict(room, lab, step, arguments.tools));
  return 0;
}

}  // namespace

Subcommand class_worker_command() {
  const auto arguments = std::make_shared<WorkerArguments>();
  return {
      .name = "class-worker",
      .summary = "Grade one file of a class",
      .options = {required(labs_argument(arguments->request.labs)),
                  required(step_option(arguments->step)), course_option(arguments->request.course),
                  required(text_option("--out", arguments->request.out, "DIR", "The class")),
                  required(confinement_option(arguments->tools.confinement)),
                  text_option("--tools", arguments->tools.digest, "DIGEST", "To record")},
      .run = [arguments] { return grade_for_class(*arguments); },
      .hidden = true};
}

}  // namespace gpulab
