// Writes the CUDA for one loop: its kernel, and the code that launches it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "offload/convert/candidate.hpp"
#include "offload/convert/edits.hpp"

namespace gpulab::offload {

class KernelWriter {
 public:
  KernelWriter(const Candidate& loop, std::string name, const Program& program);

  /// "map" or "reduction".
  [[nodiscard]] std::string pattern() const;
  [[nodiscard]] std::string kernel() const;
  /// What replaces the loop. Where it falls back on the loop as it was, `before_cpu` runs first.
  [[nodiscard]] std::string launch(const std::vector<std::string>& before_cpu) const;
  /// What its helpers need so that they run on the device too. Some lie in the loop itself.
  [[nodiscard]] std::vector<Edit> device_edits() const;

 private:
  struct Parameter {
    std::string declaration;
    std::string argument;
  };

  std::string fresh(std::string name);
  std::string rename(const Path& path, const std::vector<const Node*>& mentions);
  void add_counters();
  void add_inputs();
  void add_results();
  void add_ranges(const Input& input, const std::string& name);
  [[nodiscard]] std::string declaration_of(const Input& input, const Part& part,
                                           const std::string& name) const;
  [[nodiscard]] std::string body_text(const std::string& indentation) const;
  [[nodiscard]] std::vector<std::string> guards() const;
  [[nodiscard]] std::vector<std::string> launch_statements() const;

  const Candidate& loop_;
  const Effects& effects_;
  const Program& program_;
  std::string name_;
  std::string tab_;
  std::set<std::string> taken_;
  std::string count_, item_, blocks_, total_;
  std::vector<std::string> input_names_, part_names_;
  std::vector<Parameter> parameters_;
  std::vector<Edit> renames_;
  std::vector<std::string> globals_;          ///< Statements before the kernel,
  std::vector<std::string> opening_;          ///< before its loop,
  std::vector<std::string> iteration_start_;  ///< around the body,
  std::vector<std::string> iteration_end_;
  std::vector<std::string> closing_;  ///< after its loop,
  std::vector<std::string> results_;  ///< and on the host after the launch.
};

}  // namespace gpulab::offload
