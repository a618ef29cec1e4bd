// The report of `gpulab grade`, written as the work goes on.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "autograder/grading/grader.hpp"

namespace gpulab {

struct TextOptions {
  bool colour = false;
  bool profile = false;

  std::string source_options;  ///< The options that chose the course and the answers.
};

class TextReport final : public GradeListener {
 public:
  using Sink = std::function<void(const std::string&)>;

  TextReport(TextOptions options, Sink write, Sink progress);

  void started(const GradeReport& report) override;
  void lab_started(const Lab& lab) override;
  void working(const Step& step, const std::string& activity) override;
  void step_finished(const StepResult& result) override;
  void lab_finished(const LabResult& lab) override;
  void finish(const GradeReport& report);

 private:
  [[nodiscard]] std::string paint(const std::string& text, const char* code) const;
  [[nodiscard]] std::vector<std::string> timing_lines(const StepResult& result) const;
  [[nodiscard]] std::string details(const std::string& lab, const StepResult& result) const;
  [[nodiscard]] std::string command_for(const std::string& lab, const StepResult& result) const;

  TextOptions options_;
  Sink write_;
  Sink progress_;
  GradeReport run_;
  std::size_t id_width_ = 0;
};

}  // namespace gpulab
