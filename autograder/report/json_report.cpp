#include "autograder/report/json_report.hpp"

#include "autograder/report/json_parts.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace json_parts {
namespace {

Json launch_json(const sim::LaunchRecord& launch) {
  Json json = launch_summary_json(launch);
  json["lines"] = list_of(launch.lines, line_json);
  return json;
}

Json step_json(const StepResult& step) {
  Json json = step_summary_json(step);
  json["launches"] = list_of(step.launches, launch_json);
  return json;
}

Json lab_json(const LabResult& lab) {
  return {{"id", lab.id},
          {"title", lab.title},
          {"score", lab.score()},
          {"max_score", lab.max_score()},
          {"steps", list_of(lab.steps, step_json)}};
}

bool is_json_report(const fs::path& path) {
  if (path.extension() == ".json") return true;
  const std::string contents = read_file(path);
  return trim(contents).empty() || trim(contents).starts_with('{');
}

}  // namespace
}  // namespace json_parts

std::string to_json(const GradeReport& report) {
  using namespace json_parts;
  Json json = grade_summary_json(report);
  json["labs"] = list_of(report.labs, lab_json);
  return dump(json);
}

std::string to_json(const RunReport& report) {
  using namespace json_parts;
  return dump({{"format", json_parts::format},
               {"backend", report.backend},
               {"device", report.device},
               {"nvcc", report.nvcc},
               {"exit_code", or_null(report.exit_code)},
               {"simulation_seconds", report.activity.simulation_seconds},
               {"findings", list_of(report.activity.findings, finding_json)},
               {"launches", list_of(report.activity.launches, launch_json)}});
}

JsonFile::JsonFile(fs::path path) : ReportFile(std::move(path), json_parts::is_json_report) {}

}  // namespace gpulab
