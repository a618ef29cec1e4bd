// The command line.
#include <CLI/CLI.hpp>
#include <algorithm>

#include "autograder/commands/commands.hpp"
#include "autograder/compile/toolchain.hpp"
#include "autograder/report/layout.hpp"
#include "autograder/report/terminal.hpp"
#include "autograder/system/interrupt.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

constexpr int cannot_do_the_job = 2;

void add_backend_option(CLI::App& command, std::string& backend) {
  command
      .add_option("--backend", backend, "Default auto: the GPU where one works, else the simulator")
      ->check(CLI::IsMember({"auto", "sim", "gpu"}));
}

/// Strictly decimal: CLI11's own conversion reads "010" as 8 and lets "-1" wrap.
void add_number_option(CLI::App& command, const std::string& name, std::uint64_t least,
                       std::optional<std::uint64_t>& number, const std::string& help) {
  const auto parse = [&number, name, least](const std::string& text) {
    number = parse_number<std::uint64_t>(text);
    if (number && *number >= least) return;
    throw CLI::ValidationError(
        name, "'" + text + "' is not a whole number from " + std::to_string(least) + " up");
  };
  command.add_option_function<std::string>(name, parse, help)->type_name("N");
}

/// An empty text, as from an unset shell variable, must not pass for an option left out.
CLI::Option* add_text_option(CLI::App& command, const std::string& name, std::string& text,
                             const std::string& placeholder, const std::string& help) {
  return command.add_option(name, text, help)
      ->type_name(placeholder)
      ->check(
          [](const std::string& value) { return std::string(value.empty() ? "it is empty" : ""); });
}

void add_selection(CLI::App& command, std::vector<std::string>& labs, std::string& step,
                   std::string& course) {
  command.add_option("LAB", labs, "3, 03 or 03_atomic_max; default all")->type_name("");
  add_text_option(command, "--step", step, "S", "Only this step: 2 or 2_shared");
  add_text_option(command, "--course", course, "DIR", "Another folder with course.yaml and labs/");
}

void add_device_option(CLI::App& command, std::string& device) {
  add_text_option(command, "--device", device, "FILE|NAME",
                  "The GPU to simulate: H100, the course's devices/NAME.yaml, or a device file");
}

CLI::App* add_grade(CLI::App& app, GradeArguments& arguments) {
  CLI::App& command = *app.add_subcommand("grade", "Grade labs for correctness and speed");
  add_selection(command, arguments.labs, arguments.step, arguments.course);
  add_text_option(command, "--case", arguments.case_name, "C", "Only this case, unscored: n=257");
  CLI::Option* const solutions =
      command.add_flag("--solutions", arguments.solutions, "Grade the reference solutions");
  add_text_option(command, "--from", arguments.from, "DIR", "Read step files from DIR/NN_name/")
      ->excludes(solutions);
  add_backend_option(command, arguments.backend);
  add_device_option(command, arguments.device);
  add_number_option(command, "--seed", 0, arguments.seed, "Of the test data; default the course's");
  command.add_flag("--profile", arguments.profile, "Show each launch's counters and modelled time");
  add_text_option(command, "--json", arguments.json, "FILE", "Also write the report as JSON");
  return &command;
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App& command = *app.add_subcommand("run", "Compile, check and run one CUDA program");
  command.footer(
      "nvcc's usual flags work too: -O2, -G, -std=c++20, -use_fast_math, -Xcompiler and others.\n"
      "Whatever follows -- goes to the program as its arguments.");
  command.add_option("FILE", arguments.files, "The program's .cu, .cpp and .c files")
      ->type_name("")
      ->required();
  command.add_option("-D", arguments.definitions, "Define a macro")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false);
  command.add_option("-I", arguments.include_folders, "Look for headers here too")
      ->type_name("DIR")
      ->allow_extra_args(false);
  add_backend_option(command, arguments.backend);
  add_device_option(command, arguments.device);
  command.add_flag("--no-checks", arguments.no_checks,
                   "Skip race detection; with a GPU, the simulator");
  add_number_option(command, "--max-instructions", 1, arguments.max_instructions,
                    "A kernel is endless after N warp instructions with no block finished");
  command.add_flag("--profile", arguments.profile, "Show each launch's counters and modelled time");
  add_text_option(command, "--json", arguments.json, "FILE", "Also write the report as JSON");
  return &command;
}

CLI::App* add_list(CLI::App& app, ListArguments& arguments) {
  CLI::App& command = *app.add_subcommand("list", "Show the labs, or one lab's rules and points");
  add_selection(command, arguments.labs, arguments.step, arguments.course);
  command.add_flag("--hints", arguments.hints, "Show the hints");
  return &command;
}

CLI::App* add_calibrate(CLI::App& app, CalibrateArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("calibrate", "Measure this GPU, and set the course's thresholds for it");
  add_selection(command, arguments.labs, arguments.step, arguments.course);
  const auto parse_share = [&share = arguments.share](const std::string& text) {
    share = parse_number<double>(text);
    if (share && *share > 0 && *share < 1) return;
    throw CLI::ValidationError("--share", "'" + text + "' is not a number between 0 and 1");
  };
  command
      .add_option_function<std::string>(
          "--share", parse_share,
          "Of the solutions' speedups, such as 0.6; default each step's own")
      ->type_name("X");
  command.add_flag("--force", arguments.force, "Replace an earlier calibration of this GPU");
  return &command;
}

int dispatch(int argc, char** argv) {
  CLI::App app("CUDA labs with an autograder that works with a GPU and without one.", "gpulab");
  app.set_version_flag("--version", "gpulab " + gpulab_version());
  app.footer("Exit status: 0 passed, 1 the code failed, 2 gpulab could not do its job.");
  app.require_subcommand(0, 1);
  GradeArguments grade;
  RunArguments run;
  ListArguments list;
  CalibrateArguments calibrate;
  const CLI::App* const grading = add_grade(app, grade);
  const CLI::App* const running = add_run(app, run);
  const CLI::App* const listing = add_list(app, list);
  const CLI::App* const calibrating = add_calibrate(app, calibrate);
  std::string kind;
  CLI::App* const explaining = app.add_subcommand("explain", "Teach a kind of finding by example");
  explaining->add_option("KIND", kind, "Such as race; default a list of them")->type_name("");
  const CLI::App* const testing = app.add_subcommand("test", "Run the project's own tests");

  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words.front() == running->get_name()) {
    const auto dashes = std::ranges::find(words, "--");
    if (dashes != words.end()) run.program_arguments.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
    run.nvcc = take_nvcc_flags(words);
  }
  try {
    std::ranges::reverse(words);  // As CLI11 wants them.
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : cannot_do_the_job;
  }

  if (grading->parsed()) return grade_command(grade);
  if (running->parsed()) return run_command(run);
  if (listing->parsed()) return list_command(list);
  if (calibrating->parsed()) return calibrate_command(calibrate);
  if (explaining->parsed()) return explain_command(kind);
  if (testing->parsed()) {
    throw std::runtime_error("the launcher runs the tests: " + program_name() + " test");
  }
  write_out(stderr, app.help());
  return cannot_do_the_job;
}

}  // namespace
}  // namespace gpulab

int main(int argc, char** argv) {
  gpulab::interrupt::install();
  try {
    return gpulab::dispatch(argc, argv);
  } catch (const std::exception& error) {
    gpulab::write_out(stderr, std::string("gpulab: ") + error.what() + '\n');
    return gpulab::cannot_do_the_job;
  }
}
