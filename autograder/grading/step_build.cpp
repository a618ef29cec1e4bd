#include "autograder/grading/step_build.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "autograder/headers/step_source.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

/// The linker is given no library but the CUDA runtime, so any other would have to be loaded.
void check_imports(const Object& object) {
  const std::string bytes = read_file(object.file());
  for (const std::string name : {"dlopen", "dlmopen"}) {
    if (!contains(bytes, name + '\0')) continue;
    throw Failure{Status::rejected, "a step may not load a library, as " + name + " does"};
  }
}

/// Runs `get`, turning a failure to build into a fault of the lab and not of the student.
template <typename Get>
auto from_the_lab(const std::string& what, Get get) {
  try {
    return get();
  } catch (const BuildFailure& failure) {
    throw std::runtime_error(fmt::format("{}: {}\n{}", what, failure.what(), failure.output));
  }
}

}  // namespace

StepBuild::StepBuild(const Compiler& compiler, BuildQueue& queue, const Lab& lab, const Step& step,
                     const fs::path& file, const std::optional<Gpu>& gpu)
    : compiler_(compiler), function_(step.function) {
  try {
    queue_all(queue, lab, step, file, gpu);
  } catch (...) {
    early_failure_ = std::current_exception();  // It belongs to this step alone.
  }
}

void StepBuild::queue_all(BuildQueue& queue, const Lab& lab, const Step& step, const fs::path& file,
                          const std::optional<Gpu>& gpu) {
  if (!fs::is_regular_file(file)) {
    throw Failure{Status::not_started, "not started: there is no file " + shown_path(file)};
  }
  const Compiler& compiler = compiler_;
  const fs::path& root = compiler.toolchain().source_root;
  const std::vector<fs::path> folders = {lab.folder, root};
  const auto queue_cuda = [&](const Source& source, const std::string& architecture, bool debug) {
    return queue.add(fmt::format("{} {} {}", source.file.string(), architecture, debug),
                     debug ? 2 : 1,
                     [=, &compiler] { return compiler.compile_step(source, architecture, debug); });
  };
  const auto queue_builds = [&](const Source& source, bool debug) {
    Builds builds;
    builds.gpu = builds.sim = queue_cuda(source, simulated_architecture, debug);
    if (gpu && gpu->architecture != simulated_architecture) {
      builds.gpu = queue_cuda(source, gpu->architecture, false);
    }
    return builds;
  };

  const StepSource answer = read_step_source(compiler, lab, step, file);
  const Source& source = answer.source;
  not_started_ = answer.not_started;
  conditional_rejections_ = answer.conditional_rejections;
  if (not_started_) {
    if (step.optional) throw Failure(*not_started_);  // Most never begin: spare them the wait.
    answer_.sim = queue_cuda(source, simulated_architecture, false);
    return;
  }
  answer_ = queue_builds(source, true);

  Source judges{lab.folder / "grading" / "(all judges).cpp", "", folders};
  for (const fs::path& part : lab.judge_files) {
    judges.text += fmt::format("#include \"grading/{}\"\n", part.filename().string());
  }
  judges_ = queue.add(judges.file, 1, [=, &compiler] { return compiler.compile_plugin(judges); });

  const Source adapter{lab.folder / fmt::format("(call of {}).cpp", step.function),
                       fmt::format("#include \"steps.hpp\"\n"
                                   "#include \"autograder/harness/adapter.hpp\"\n"
                                   "int main() {{ return gpulab::harness::serve<&{}>(); }}\n",
                                   step.function),
                       folders};
  adapter_ = queue.add(adapter.file, 1, [=, &compiler] { return compiler.compile_host(adapter); });

  if (!step.baseline.empty()) {
    const auto read_baseline = [&] { return read_source(lab.folder / step.baseline, folders); };
    baseline_ = queue_builds(from_the_lab("the baseline", read_baseline), false);
  }
  if (gpu) {
    const Source stopwatch = read_source(root / "autograder/harness/stopwatch.cu", {root});
    stopwatch_ = queue_cuda(stopwatch, gpu->architecture, false);
  }
}

Object StepBuild::object() const {
  if (early_failure_) std::rethrow_exception(early_failure_);
  try {
    Object object = answer_.sim.get();
    if (not_started_) throw Failure(*not_started_);
    check_imports(object);
    return object;
  } catch (const BuildFailure& failure) {
    for (const Failure& rejection : conditional_rejections_) {
      if (contains(failure.output, rejection.message)) throw Failure(rejection);
    }
    throw;
  }
}

Executable StepBuild::link(const Object& object, Backend backend) const {
  std::vector<Object> harness = {from_the_lab("steps.hpp", [&] { return adapter_.get(); })};
  if (backend == Backend::gpu) {
    harness.push_back(from_the_lab("the stopwatch", [&] { return stopwatch_.get(); }));
  }
  return compiler_.link({object}, backend, harness);
}

Executable StepBuild::answer(Backend backend) const {
  return link(backend == Backend::sim ? object() : answer_.gpu.get(), backend);
}

Executable StepBuild::baseline(Backend backend) const {
  return from_the_lab("the baseline", [&] {
    return link((backend == Backend::sim ? baseline_.sim : baseline_.gpu).get(), backend);
  });
}

Judge StepBuild::judge() const {
  const Object library = from_the_lab("the lab's judge", [&] { return judges_.get(); });
  // Never closed: it is small, and an exception in flight may belong to it.
  void* const handle = dlopen(library.file().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(fmt::format("the lab's judge: {}", dlerror()));
  void* const judge = dlsym(handle, ("gpulab_judge_" + function_).c_str());
  if (judge == nullptr) {
    throw std::runtime_error(
        fmt::format("the lab's grading/ has no GPULAB_JUDGE({}, ...)", function_));
  }
  return reinterpret_cast<Judge>(judge);
}

std::string StepBuild::judge_key() const { return judges_.get().key + function_; }

}  // namespace gpulab
