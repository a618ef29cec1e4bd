#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "autograder/backend/gpu.hpp"
#include "autograder/backend/input_relay.hpp"
#include "autograder/backend/program.hpp"
#include "autograder/commands/commands.hpp"
#include "autograder/compile/build_queue.hpp"
#include "autograder/compile/tool_output.hpp"
#include "autograder/report/json_report.hpp"
#include "autograder/report/layout.hpp"
#include "autograder/report/profile_report.hpp"
#include "autograder/report/terminal.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

constexpr std::size_t most_compiler_lines = 200;

void say(const std::string& message) { write_out(stderr, "gpulab: " + message + '\n'); }

std::string count_of(std::size_t count, const char* one, const char* many) {
  return fmt::format("{} {}", with_commas(count), count == 1 ? one : many);
}

Source source_for(const std::string& file, const RunArguments& arguments,
                  const Toolchain& toolchain) {
  if (!fs::exists(file) || fs::is_directory(file))
    throw std::runtime_error("there is no file " + file);
  std::vector<fs::path> folders = {fs::canonical(fs::absolute(file).parent_path())};
  for (const std::string& folder : arguments.include_folders) {
    if (!fs::is_directory(folder)) throw std::runtime_error("-I: there is no folder " + folder);
    folders.push_back(fs::canonical(folder));
  }
  folders.push_back(toolchain.source_root);  // For common/lab.cuh.
  Source source = read_source(file, folders);
  source.definitions = arguments.definitions;
  return source;
}

/// Throws a refusal if nvcc's output shows that the program needs the device linker.
void refuse_device_linking(const std::string& output) {
  const std::string need = need_for_device_linking_in(output);
  if (need.empty()) return;
  sim::Finding refusal;
  refusal.kind = sim::unsupported_kind;
  refusal.message = "gpulab does not link device code (-rdc), which this program needs for " + need;
  refusal.notes = {"this is a limit of gpulab, not a mistake in the program"};
  refusal.help = {"keep device functions and variables in the file that uses them, or in a header"};
  throw BuildFailure(refusal.message, output, {refusal});
}

class Runner {
 public:
  explicit Runner(const RunArguments& arguments)
      : arguments_(arguments), compiler_(configured_toolchain()) {
    std::string note;
    gpu_ = choose_gpu(arguments.backend, compiler_, note);
    if (!note.empty()) say(note);
    if (!arguments.nvcc.ignored.empty()) {
      say("ignoring " + join(arguments.nvcc.ignored, " ") +
          ": gpulab chooses the target and the output");
    }
    report_.backend = "sim";
    report_.nvcc = compiler_.nvcc_version();
  }

  int run() {
    int status = 0;
    try {
      std::vector<Source> sources;
      for (const std::string& file : arguments_.files) {
        sources.push_back(source_for(file, arguments_, compiler_.toolchain()));
      }
      if (!gpu_ || !arguments_.no_checks || arguments_.profile) status = simulate(sources);
      if (gpu_ && status == 0) status = run_on_gpu(sources);
    } catch (const BuildFailure& failure) {
      status = report_build_failure(failure);
    }
    if (gpu_ && sim::has_refusal(report_.activity.findings) && !arguments_.no_checks) {
      say("to run it on the GPU without the simulator, add --no-checks");
    }
    compiler_.cache().trim();
    return status;
  }

  [[nodiscard]] const RunReport& report() const { return report_; }

 private:
  Object compile(const Source& source, const std::string& architecture) const {
    const bool rdc = arguments_.nvcc.device_linking;
    try {
      Object object = compiler_.compile_cuda(source, architecture, false, arguments_.nvcc);
      if (rdc) refuse_device_linking(object.warnings());
      return object;
    } catch (const BuildFailure& failure) {
      if (rdc || arguments_.files.size() > 1) refuse_device_linking(failure.output);
      throw;
    }
  }

  Executable build(const std::vector<Source>& sources, Backend backend) {
    show_progress("gpulab: compiling " + printable(join(arguments_.files, " ")));
    const std::string architecture =
        backend == Backend::gpu ? gpu_->architecture : simulated_architecture;
    BuildQueue queue(usable_cores());
    std::vector<std::shared_future<Object>> pending(sources.size());
    std::ranges::transform(sources, pending.begin(), [&](const Source& source) {
      return queue.add(source.file, 1, [&] { return compile(source, architecture); });
    });
    std::vector<Object> objects;
    for (const std::shared_future<Object>& object : pending) {
      objects.push_back(object.get());
      write_out(stderr, built_before_
                            ? ""
                            : excerpt(object.get().warnings(), "", most_compiler_lines, false));
    }
    built_before_ = true;
    return compiler_.link(objects, backend, {}, arguments_.nvcc);
  }

  [[nodiscard]] Command command_for(const Executable& executable) const {
    Command command = {.words = arguments_.program_arguments, .foreground = true};
    command.words.insert(command.words.begin(), executable.file);
    return command;
  }

  /// Before a run on the GPU this is only a check, and its output is kept back.
  int simulate(const std::vector<Source>& sources) {
    const Executable executable = build(sources, Backend::sim);
    sim::Device device;
    sim::RunSettings settings;
    settings.checks = !arguments_.no_checks;
    settings.stall_limit = arguments_.max_instructions.value_or(settings.stall_limit);
    device.configure(settings);
    report_.device = device.name();

    Command command = command_for(executable);
    std::optional<InputRelay> input;
    if (gpu_) {
      say("running it on the simulator first, with its output hidden");
      command.descriptors = {{input.emplace(STDIN_FILENO, input_read_).descriptor(), STDIN_FILENO}};
    }
    Program program(command, &device, compiler_.program_info(executable, false), gpu_.has_value());
    const bool stopped = program.wait() == Program::Event::stopped;
    const ExitStatus ending = program.finish();
    report_.exit_code = ending.code;
    report_.activity = device.take_activity();
    const std::vector<sim::Finding>& findings = report_.activity.findings;

    const bool failed = sim::has_error(findings) || (gpu_ ? ending.signal : ending.code) != 0;
    const int status = sim::has_refusal(findings) ? 2 : failed ? 1 : 0;
    if (status != 0) write_out(stdout, program.take_output());
    report_simulation();
    if (!stopped && ending.code != 0) say("the program " + describe(ending));
    if (gpu_ && status == 1) say("code with an error does not go on to the GPU");
    return status;
  }

  void report_simulation() const {
    const sim::Activity& activity = report_.activity;
    std::string text = arguments_.profile ? profile_text(activity.launches) : "";
    text += findings_text(activity.findings, wants_colour(stderr));
    write_out(stderr, text.empty() ? text : text + '\n');

    const std::size_t warnings =
        std::ranges::count(activity.findings, sim::Severity::warning, &sim::Finding::severity);
    std::string verdict = count_of(activity.findings.size() - warnings, "error", "errors");
    if (warnings > 0) verdict += ", " + count_of(warnings, "warning", "warnings");
    if (arguments_.no_checks) verdict += " (races not checked)";
    if (sim::has_refusal(activity.findings)) verdict = "gpulab cannot simulate all of it";
    say(fmt::format("simulated {}, nvcc {}: {}, modelled time {}; {}", report_.device, report_.nvcc,
                    count_of(activity.launches.size(), "launch", "launches"),
                    duration_text(activity.time_us), verdict));
  }

  int run_on_gpu(const std::vector<Source>& sources) {
    report_.backend = "gpu";
    report_.device = gpu_->name;
    Command command = command_for(build(sources, Backend::gpu));
    InputRelay input(STDIN_FILENO, input_read_);
    command.descriptors = {{input.descriptor(), STDIN_FILENO}};
    Program program(command, nullptr, {}, false);
    program.wait();
    const ExitStatus ending = program.finish();
    report_.exit_code = ending.code;
    say(fmt::format("{}, nvcc {}: the program {}", report_.device, report_.nvcc, describe(ending)));
    return ending.code == 0 ? 0 : 1;
  }

  int report_build_failure(const BuildFailure& failure) {
    std::vector<sim::Finding> findings = failure.findings;
    write_out(stderr, excerpt(failure.output, "", most_compiler_lines, false) +
                          findings_text(findings, wants_colour(stderr)));
    say(join(arguments_.files, " ") + ": " + failure.what());
    if (findings.empty()) {
      findings.push_back({"build-error", sim::Severity::error, failure.what(), {}, {}, {}});
      if (!failure.output.empty()) findings.back().notes = {failure.output};
    }
    report_.activity.findings.insert(report_.activity.findings.end(), findings.begin(),
                                     findings.end());
    return sim::has_refusal(findings) ? 2 : 1;
  }

  const RunArguments& arguments_;
  Compiler compiler_;
  std::optional<Gpu> gpu_;
  RunReport report_;
  std::string input_read_;
  bool built_before_ = false;
};

}  // namespace

int run_command(const RunArguments& arguments) {
  const JsonFile json(arguments.json);
  Runner runner(arguments);
  const int status = runner.run();
  if (!arguments.json.empty()) json.write(to_json(runner.report()));
  return status;
}

}  // namespace gpulab
