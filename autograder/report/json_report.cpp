#include "autograder/report/json_report.hpp"

#include <unistd.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "autograder/grading/rules.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format = 1;
constexpr std::size_t longest_text = 16 << 10;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <typename Items, typename Convert>
Json list_of(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

double rounded(double microseconds) { return std::round(microseconds * 1e3) / 1e3; }

Json location_json(const sim::Location& location) {
  return {{"file", shown_path(location.file)}, {"line", location.line}, {"label", location.label}};
}

Json finding_json(const sim::Finding& finding) {
  return {{"kind", finding.kind},       {"severity", sim::name_of(finding.severity)},
          {"message", finding.message}, {"locations", list_of(finding.locations, location_json)},
          {"notes", finding.notes},     {"help", finding.help}};
}

Json accesses_json(const sim::AccessTotals& totals) {
  return {{"global_requests", totals.global_requests}, {"sectors", totals.sectors},
          {"ideal_sectors", totals.fewest_sectors},    {"shared_requests", totals.shared_requests},
          {"wavefronts", totals.wavefronts},           {"bank_conflicts", totals.conflicts},
          {"local_requests", totals.local_requests}};
}

Json line_json(const sim::LineCost& line) {
  return {{"file", shown_path(line.location.file)},
          {"line", line.location.line},
          {"time_share", rounded(line.time_share)},
          {"warp_instructions", line.warp_instructions},
          {"thread_instructions", line.thread_instructions},
          {"loads", accesses_json(line.loads)},
          {"stores", accesses_json(line.stores)},
          {"atomics",
           {{"global", line.atomics.global_atomics},
            {"shared", line.atomics.shared_atomics},
            {"turns", line.atomics.atomic_turns},
            {"at_one_sector", line.hottest_updates}}}};
}

Json launch_json(const sim::LaunchRecord& launch) {
  Json json = {{"kernel", launch.kernel},
               {"grid", {launch.grid.x, launch.grid.y, launch.grid.z}},
               {"block", {launch.block.x, launch.block.y, launch.block.z}},
               {"time_us", rounded(launch.time_us)},
               {"time_source", "modelled"},
               {"limited_by", launch.limited_by},
               {"occupancy", launch.occupancy},
               {"occupancy_limited_by", launch.occupancy_limited_by},
               {"machine_instructions", launch.machine_instructions},
               {"registers", launch.registers},
               {"spilled_bytes", launch.spilled_bytes},
               {"flops", launch.roofline.flops},
               {"flops_precision", launch.roofline.is_fp64 ? "fp64" : "fp32"},
               {"lines", list_of(launch.lines, line_json)}};
  for (const sim::CounterField& field : sim::counter_fields()) {
    json[std::string(field.name)] = launch.counters.*field.value;
  }
  return json;
}

Json race_json(const std::optional<Race>& race, bool with_spread) {
  if (!race) return {};
  Json json = {{"speedup", race->speedup()},
               {"time_us", rounded(race->answer.median_us)},
               {"baseline_time_us", rounded(race->baseline.median_us)}};
  if (with_spread) {
    json["spread_us"] = rounded(race->answer.spread_us);
    json["baseline_spread_us"] = rounded(race->baseline.spread_us);
  }
  return json;
}

Json rule_json(const RuleResult& result) {
  return {{"quantity", quantity_of(result.rule)},
          {"value", result.value},
          {"at_least", or_null(result.rule.at_least)},
          {"at_most", or_null(result.rule.at_most)},
          {"holds", result.holds},
          {"reason", result.rule.reason}};
}

Json step_json(const StepResult& step) {
  const std::string& output = step.program_output;
  return {{"id", step.step.id},
          {"optional", step.step.optional},
          {"score", step.score},
          {"max_score", step.max_score},
          {"status", name_of(step.status)},
          {"message", step.message},
          {"notes", step.notes},
          {"failed_case", or_null(step.failed_case)},
          {"speedup", or_null(step.speedup())},
          {"required_speedup", or_null(step.required_speedup)},
          {"speedup_source",
           step.speedup() ? Json(step.measured_decides ? "measured" : "modelled") : Json()},
          {"modelled", race_json(step.modelled, false)},
          {"measured", race_json(step.measured, true)},
          {"rules", list_of(step.rules, rule_json)},
          {"findings", list_of(step.findings, finding_json)},
          {"compiler_output", step.compiler_output.substr(0, longest_text)},
          {"program_output", output.substr(output.size() - std::min(output.size(), longest_text))},
          {"launches", list_of(step.launches, launch_json)}};
}

Json lab_json(const LabResult& lab) {
  return {{"id", lab.id},
          {"title", lab.title},
          {"score", lab.score()},
          {"max_score", lab.max_score()},
          {"steps", list_of(lab.steps, step_json)}};
}

/// Such as /dev/stdout, which may lead to a file that must not be cut short.
bool is_stream(const fs::path& path) {
  return path.string().starts_with("/dev/") && !path.string().starts_with("/dev/shm/");
}

/// A program may print any bytes, and they must not stop the report.
std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string to_json(const GradeReport& report) {
  return dump({{"format", format},
               {"backend", report.backend},
               {"device", report.device},
               {"simulated_device", report.simulated_device},
               {"nvcc", report.nvcc},
               {"confinement", report.confinement},
               {"seed", report.seed},
               {"practice", !report.practice.empty()},
               {"case", or_null(report.only_case)},
               {"score", report.score()},
               {"max_score", report.max_score()},
               {"labs", list_of(report.labs, lab_json)}});
}

std::string to_json(const RunReport& report) {
  return dump({{"format", format},
               {"backend", report.backend},
               {"device", report.device},
               {"nvcc", report.nvcc},
               {"exit_code", or_null(report.exit_code)},
               {"simulation_seconds", report.activity.simulation_seconds},
               {"findings", list_of(report.activity.findings, finding_json)},
               {"launches", list_of(report.activity.launches, launch_json)}});
}

JsonFile::JsonFile(fs::path path) : path_(std::move(path)) {
  if (path_.empty()) return;
  const std::string failure = "cannot write the report to " + path_.string();
  if (fs::is_directory(path_)) throw std::runtime_error(failure + ": it is a folder");

  if (!is_stream(path_) && fs::is_regular_file(path_) && path_.extension() != ".json") {
    const std::string contents = read_file(path_);
    if (!trim(contents).empty() && !trim(contents).starts_with('{')) {
      throw std::runtime_error(failure + ": it holds something other than a report");
    }
  }
  const fs::file_status status = fs::symlink_status(path_);
  in_place_ = fs::exists(status) && !fs::is_regular_file(status);
  if (in_place_) return;
  const fs::path folder = fs::absolute(path_).parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw std::runtime_error(failure + ": " + error.message());
  if (access(folder.c_str(), W_OK) != 0) throw_errno(failure);
  fs::remove(path_);
}

void JsonFile::write(const std::string& json) const {
  if (path_.empty()) return;
  in_place_ ? write_file(path_, json, is_stream(path_)) : replace_file(path_, json);
}

}  // namespace gpulab
