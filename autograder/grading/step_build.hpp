// Everything that is compiled to grade one step.
#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "autograder/backend/gpu.hpp"
#include "autograder/compile/build_queue.hpp"
#include "autograder/grading/case_run.hpp"

namespace gpulab {

/// Making one reads the step's file and queues its compilations; the getters wait for them. A fault
/// in the step's own file is a Failure or a BuildFailure, and one in the lab's any other exception.
class StepBuild {
 public:
  StepBuild(const Compiler& compiler, BuildQueue& queue, const Lab& lab, const Step& step,
            const fs::path& file, const std::optional<Gpu>& gpu);

  /// The step's own object. Throws unless the file is started, allowed and compiles.
  [[nodiscard]] Object object() const;
  [[nodiscard]] Executable answer(Backend backend) const;
  [[nodiscard]] Executable baseline(Backend backend) const;
  [[nodiscard]] Judge judge() const;
  /// Changes whenever the judge might.
  [[nodiscard]] std::string judge_key() const;

 private:
  using Pending = std::shared_future<Object>;

  struct Builds {
    Pending sim;
    Pending gpu;
  };

  void queue_all(BuildQueue& queue, const Lab& lab, const Step& step, const fs::path& file,
                 const std::optional<Gpu>& gpu);
  [[nodiscard]] Executable link(const Object& object, Backend backend) const;

  const Compiler& compiler_;
  std::string function_;
  std::exception_ptr early_failure_;
  std::optional<Failure> not_started_;
  std::vector<Failure> conditional_rejections_;
  Builds answer_;
  Builds baseline_;
  Pending adapter_;
  Pending stopwatch_;
  Pending judges_;
};

}  // namespace gpulab
