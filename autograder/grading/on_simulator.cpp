#include <fmt/format.h>

#include "autograder/grading/rules.hpp"
#include "autograder/grading/step_grader.hpp"
#include "autograder/system/digest.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

// As multiples of the step's stall_limit.
constexpr std::uint64_t whole_call_factor = 4;
constexpr std::uint64_t debug_factor = 4;
constexpr std::uint64_t timed_factor = 8;

sim::RunSettings settings_for(const Step& step, bool checks, std::uint64_t factor) {
  return {.checks = checks,
          .stall_limit = step.stall_limit * factor,
          .instruction_limit = step.stall_limit * factor * whole_call_factor};
}

class SimulatorGrading {
 public:
  SimulatorGrading(const StepJob& job, StepResult& result)
      : job_(job), result_(result), answer_(job.build.answer(Backend::sim)) {
    job_.report("preparing the lab's cases");
    judge_ = job.build.judge();
  }

  CaseResult run() {
    CaseResult last = run_cases();
    const Case& which = job_.step.cases.back();
    result_.launches = last.activity.launches;
    result_.timeline = last.activity.timeline;
    if (!job_.options.only_case.empty() && !which.timed) return last;

    for (const Rule& rule : job_.step.rules) {
      result_.rules.push_back(apply_rule(rule, last.activity, which));
    }
    if (!job_.step.baseline.empty()) {
      result_.modelled = Race{{baseline_time_us(which)}, {last.activity.time_us}};
    }
    return last;
  }

 private:
  StepProgram start(const Executable& executable, bool debug) const {
    return {executable.file, job_.compiler.confinement(),
            job_.compiler.program_info(executable, debug), job_.options.device.options()};
  }

  CaseOptions options_for(const Case& which) const {
    const bool is_last = &which == &job_.step.cases.back() && job_.options.only_case.empty();
    return {
        .seed = job_.options.seed, .timed = which.timed, .must_use_gpu = which.timed || is_last};
  }

  CaseResult run_cases() {
    StepProgram optimised = start(answer_, false);
    std::optional<StepProgram> debug(std::in_place, answer_.file, job_.compiler.confinement(),
                                     job_.compiler.program_info(answer_, true),
                                     job_.options.device.options());
    CaseResult last;
    for (const Case& which : job_.step.cases) {
      if (which.timed) debug.reset();
      last =
          which.timed ? run_timed_case(optimised, which) : run_small_case(optimised, *debug, which);
    }
    return last;
  }

  CaseResult run_small_case(StepProgram& optimised, StepProgram& debug, const Case& which) {
    job_.report("checking " + which.name);
    optimised.device()->configure(settings_for(job_.step, true, 1));
    CaseResult fast = run_case(optimised, judge_, which, options_for(which));
    const bool unexplained = fast.failure && fast.failure->status == Status::wrong &&
                             !sim::has_error(fast.activity.findings);
    if (fast.failure && !unexplained) record(fast, which);

    // The optimiser deletes some bugs, and leaves only a wrong value of others.
    debug.device()->configure(settings_for(job_.step, true, debug_factor));
    CaseResult plain = run_case(debug, judge_, which, options_for(which));
    if (unexplained && sim::has_error(plain.activity.findings)) {
      merge_findings(fast.activity.findings, plain.activity.findings);
    }
    record(fast, which);
    if (plain.failure) {
      plain.failure->notes.emplace_back(
          "this shows in the debug build (nvcc -G); the optimised one passes this case");
    }
    record(plain, which);
    return fast;
  }

  CaseResult run_timed_case(StepProgram& program, const Case& which) {
    job_.report("timing " + which.name);
    const std::string cpu_key = key_for("cpu time", which, "");
    const std::optional<double> known_cpu_us = find_time(cpu_key);
    CaseOptions options = options_for(which);
    options.time_cpu = job_.step.compare_with_cpu && !known_cpu_us;

    program.device()->configure(settings_for(job_.step, false, timed_factor));
    CaseResult timed = run_case(program, judge_, which, options);
    const bool unexplained = timed.failure && timed.failure->status == Status::wrong &&
                             !sim::has_error(timed.activity.findings);
    if (timed.failure && !unexplained) record(timed, which);

    if (unexplained || timed.activity.reached_unchecked_code) {
      job_.report("checking " + which.name);
      if (unexplained) program.release_arrays();
      program.device()->configure(settings_for(job_.step, true, timed_factor));
      const CaseResult checked = run_case(program, judge_, which, options_for(which));
      if (!unexplained) record(checked, which);
      merge_findings(timed.activity.findings, checked.activity.findings);
    }
    record(timed, which);

    if (job_.step.compare_with_cpu) {
      if (timed.cpu_us) store_time(cpu_key, *timed.cpu_us);
      if (!timed.cpu_us && !known_cpu_us) {
        throw std::runtime_error("compare_with_cpu needs a cpu_version in the lab's judge");
      }
      result_.cpu_comparison = {timed.cpu_us ? *timed.cpu_us : *known_cpu_us,
                                timed.activity.time_us, copies_time_us(program, which, timed)};
    }
    return timed;
  }

  double copies_time_us(StepProgram& program, const Case& which, const CaseResult& timed) const {
    return cached_time(key_for("copies", which, ""), [&] {
      program.request({.operation = harness::Operation::time_copies,
                       .size = timed.bytes_in,
                       .size_back = timed.bytes_out});
      return program.device()->take_activity().transfer_time_us;
    });
  }

  double baseline_time_us(const Case& which) const {
    job_.report("timing the baseline");
    const Executable baseline = job_.build.baseline(Backend::sim);
    return cached_time(key_for("baseline", which, baseline.key), [&] {
      StepProgram program = start(baseline, false);
      program.device()->configure(settings_for(job_.step, false, timed_factor));
      const CaseResult run = run_case(program, judge_, which, options_for(which));
      require_sound_baseline(run, which);
      return run.activity.time_us;
    });
  }

  void record(const CaseResult& run, const Case& which) { record_case(run, which, result_); }

  /// Nothing that depends on the student's file is ever kept.
  std::string key_for(const std::string& what, const Case& which,
                      const std::string& program) const {
    static const std::string gpulab = stamp_of("/proc/self/exe");
    return digest_of({what, gpulab, program, job_.build.judge_key(), which.name,
                      std::to_string(job_.options.seed), job_.options.device.text()});
  }

  std::optional<double> find_time(const std::string& key) const {
    return parse_number<double>(job_.compiler.cache().find_text(key).value_or(""));
  }

  void store_time(const std::string& key, double time_us) const {
    job_.compiler.cache().store_text(key, fmt::format("{}", time_us));
  }

  template <typename Measure>
  double cached_time(const std::string& key, Measure measure) const {
    const Descriptor claim = job_.compiler.cache().claim(key);
    if (const auto known = find_time(key)) return *known;
    const double time_us = measure();
    store_time(key, time_us);
    return time_us;
  }

  const StepJob& job_;
  StepResult& result_;
  Executable answer_;
  Judge judge_ = nullptr;
};

}  // namespace

CaseResult grade_on_simulator(const StepJob& job, StepResult& result) {
  return SimulatorGrading(job, result).run();
}

}  // namespace gpulab
