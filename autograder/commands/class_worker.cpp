// What `gpulab class` starts for each file.
#include <memory>

#include "autograder/classroom/verdict.hpp"
#include "autograder/commands/subcommand.hpp"
#include "autograder/course/selection.hpp"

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
  room.folder.store(room.key_of(lab, step, read_file("labs/" + place_of(lab, step))),
                    reach_verdict(room, lab, step, arguments.tools));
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
