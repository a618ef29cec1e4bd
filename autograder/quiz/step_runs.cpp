#include "autograder/quiz/step_runs.hpp"

#include <algorithm>

namespace gpulab {

bool ObservedRun::is_sound() const {
  return !sim::has_error(result.activity.findings) &&
         (!result.failure || result.failure->status == Status::wrong);
}

StepRuns::StepRuns(const StepUnderQuiz& subject) : subject_(subject) {
  for (const SourceFile& file : subject.files) {
    fs::create_directories((folder_.path() / file.name).parent_path());
    write_file(folder_.path() / file.name, file.text);
  }
  Step step = subject.step;
  step.baseline.clear();
  BuildQueue queue(usable_cores());
  const StepBuild build(subject.compiler, queue, subject.lab, step,
                        folder_.path() / step.file_name(), std::nullopt);
  executable_ = build.answer(Backend::sim);
  judge_ = build.judge();
}

ObservedRun StepRuns::check(const Case& which, bool reverses_blocks) const {
  return run(which, {.reverses_blocks = reverses_blocks, .profiles = false});
}

ObservedRun StepRuns::time(const Case& which) const { return run(which, {.checks = false}); }

ObservedRun StepRuns::run(const Case& which, sim::RunSettings settings) const {
  // As much as a grade allows.
  settings.stall_limit = subject_.step.stall_limit * (which.timed ? 8 : 4);
  settings.instruction_limit = settings.stall_limit * 4;
  StepProgram program(executable_.file, subject_.compiler.confinement(),
                      subject_.compiler.program_info(executable_, settings.checks),
                      subject_.course.device.options());
  program.device()->configure(settings);
  sim::record_facts(*program.device());
  // The data is that of the course's public seed, since a launch's arguments are printed.
  ObservedRun run = {
      which, run_case(program, judge_, which, {.seed = subject_.course.seed, .timed = which.timed}),
      sim::take_facts(*program.device())};

  const auto shorten = [&](sim::Location& location) {
    location.file = fs::path(location.file).lexically_relative(folder_.path());
  };
  for (sim::LaunchFacts& launch : run.launches) {
    for (sim::FirstRequest& request : launch.requests) shorten(request.location);
    for (sim::BranchOutcome& branch : launch.branches) shorten(branch.location);
    for (sim::Finding& race : launch.races) std::ranges::for_each(race.locations, shorten);
  }
  return run;
}

}  // namespace gpulab
