#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "autograder/course/choices.hpp"
#include "autograder/course/counter_rules.hpp"
#include "autograder/course/course.hpp"
#include "autograder/course/header_bans.hpp"
#include "autograder/course/hints.hpp"
#include "autograder/course/selection.hpp"
#include "autograder/course/thresholds.hpp"
#include "autograder/course/yaml_entry.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

using Names = std::vector<std::string>;

bool is_identifier(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_';
  });
}

void add_case(Step& step, const Entry& entry, bool timed) {
  Case added{.name = "", .parameters = {}, .timed = timed};
  for (const Entry& parameter : entry.members()) {
    const std::string value = parameter.text();
    if (!is_identifier(parameter.name()) || !is_plain_word(value)) {
      parameter.fail("a parameter of a case is a name with a whole number or one word");
    }
    added.name += (added.name.empty() ? "" : ",") + parameter.name() + "=" + value;
    added.parameters[parameter.name()] = value;
  }
  if (added.name.empty()) entry.fail("a case needs a parameter, such as n");
  if (std::ranges::count(step.cases, added.name, &Case::name) > 0) {
    entry.fail("the case " + added.name + " is given twice");
  }
  step.cases.push_back(added);
}

/// The last case stays last.
void add_large_cases(Step& step, const Entry& list) {
  for (const Entry& item : list.items()) {
    add_case(step, item, false);
    step.cases.back().large = true;
    std::iter_swap(step.cases.end() - 2, step.cases.end() - 1);
  }
}

void read_points(Step& step, const Entry& entry) {
  if (const auto optional = entry.find("optional")) step.optional = optional->truth();
  if (!step.optional) {
    step.points = static_cast<int>(entry.get("points").whole(0, most_points));
  } else if (const auto points = entry.find("points")) {
    points->fail("an optional step has no points");
  }
  if (const auto points = entry.find("correctness_points")) {
    step.correctness_points = static_cast<int>(points->whole(0, step.points));
  }
}

void read_speedups(Step& step, const Entry& entry, const Entry& top, const Lab& lab) {
  const auto speedup = entry.find("speedup");
  if (!speedup) return;
  // Otherwise only the speedup keeps the baseline from passing.
  const bool may_be_low = std::ranges::any_of(step.rules, &Rule::essential);
  for (const Entry& device : speedup->members()) {
    step.speedups[device.name()] =
        may_be_low && device.real() > 0 ? device.real() : device.speedup();
  }
  if (!step.speedups.contains("sim")) speedup->fail("speedup needs a figure for sim");
  if (!step.cases.back().timed) speedup->fail("speedup needs a timed_case");
  const Entry baseline = entry.get("baseline", &top);
  step.baseline = baseline.text();
  if (!fs::is_regular_file(lab.folder / step.baseline)) {
    baseline.fail("there is no file " + shown_path(lab.folder / step.baseline));
  }
}

Step read_step(const Entry& entry, const Entry& top, const Lab& lab) {
  entry.allow_only({"id", "title", "optional", "points", "correctness_points", "function", "cases",
                    "large_cases", "timed_case", "baseline", "speedup", "rules", "headers",
                    "compare_with_cpu", "stall_limit", "hints", "banned_headers"});
  Step step;
  const Entry id = entry.get("id");
  step.id = id.text();
  if (!is_numbered_id(step.id)) id.fail("an id is a number, '_' and a name, such as 1_kernel");
  for (const Step& earlier : lab.steps) {
    if (names_id(number_of(step.id), earlier.id)) id.fail("it has the number of " + earlier.id);
  }
  step.title = entry.get("title").text();
  read_points(step, entry);
  const Entry function = entry.get("function", &top);
  step.function = function.text();
  if (!is_identifier(step.function)) function.fail("function must be a plain name");

  const Entry cases = entry.get("cases", &top);
  for (const Entry& item : cases.items()) add_case(step, item, false);
  if (step.cases.empty()) cases.fail("cases is empty");
  if (const auto timed = entry.find("timed_case", &top)) add_case(step, *timed, true);
  if (const auto large = entry.find("large_cases", &top)) add_large_cases(step, *large);
  if (const auto rules = entry.find("rules")) step.rules = read_rules(*rules, step.cases.back());
  read_speedups(step, entry, top, lab);
  if (const auto compare = entry.find("compare_with_cpu")) {
    step.compare_with_cpu = compare->truth();
    if (step.compare_with_cpu && !step.cases.back().timed) {
      compare->fail("compare_with_cpu needs a timed_case");
    }
  }
  if (const auto limit = entry.find("stall_limit", &top)) {
    step.stall_limit = limit->whole(1000, std::uint64_t{1} << 40);
  }
  if (const auto headers = entry.find("headers", &top)) step.headers = headers->texts();
  if (const auto bans = entry.find("banned_headers", &top)) step.bans = read_header_bans(*bans);
  step.hints = read_hints(entry.get("hints"), step);
  return step;
}

}  // namespace

Course load_course(const fs::path& root) {
  Course course;
  course.root = fs::weakly_canonical(fs::absolute(root));
  const Entry top = Entry::open(course.root / "course.yaml");
  // The last four are read by classroom/.
  top.allow_only({"format", "title", "backend", "device", "nvcc", "seed", "headers", "labs",
                  "steps", "attempts", "due", "late", "time_zone"});
  course.title = top.get("title").text();
  const Entry backend = top.get("backend");
  course.backend = backend.text();
  if (course.backend != "sim" && course.backend != "gpu")
    backend.fail("backend must be sim or gpu");
  if (const auto device = top.find("device")) {
    const std::string name = device->text();
    try {
      course.device = device_named(course.root, name);
    } catch (const std::runtime_error& error) {
      device->fail(error.what());
    }
  }
  const Entry nvcc = top.get("nvcc");
  course.nvcc = nvcc.text();
  if (course.nvcc.find_first_not_of("0123456789.") != std::string::npos) {
    nvcc.fail("nvcc must be a release, such as \"13.0\"");
  }
  course.seed = top.get("seed").whole(0, UINT64_MAX);
  if (const auto headers = top.find("headers")) course.headers = headers->texts();

  for (const fs::path& folder : sorted_contents(course.root / "labs")) {
    // A file manager's "03_atomic_max (copy)" is not a lab.
    if (is_numbered_id(folder.filename().string()) && fs::exists(folder / "lab.yaml")) {
      course.lab_ids.push_back(folder.filename());
    }
  }
  if (course.lab_ids.empty()) {
    throw std::runtime_error("there is no lab in " + shown_path(course.root / "labs"));
  }
  std::ranges::sort(course.lab_ids, id_less);
  choose_labs(course, top);
  return course;
}

Lab load_lab(const Course& course, const std::string& id) {
  Lab lab;
  lab.id = id;
  lab.folder = course.root / "labs" / id;
  const Entry top = Entry::open(lab.folder / "lab.yaml");
  top.allow_only({"format", "title", "variant_of", "function", "cases", "large_cases", "timed_case",
                  "baseline", "headers", "stall_limit", "steps", "banned_headers"});
  lab.title = top.get("title").text();
  if (const auto origin = top.find("variant_of")) {
    lab.variant_of = origin->text();
    if (!is_numbered_id(lab.variant_of)) origin->fail("variant_of is a lab, such as 04_matmul");
  }

  Names given_headers = {"common/lab.cuh"};
  for (const fs::path& file : sorted_contents(lab.folder)) {
    if (file.extension() == ".hpp" || file.extension() == ".cuh") {
      given_headers.push_back(file.filename());
    }
  }
  const Entry steps = top.get("steps");
  for (const Entry& item : steps.items()) {
    Step step = read_step(item, top, lab);
    step.headers.insert(step.headers.begin(), given_headers.begin(), given_headers.end());
    step.headers.insert(step.headers.end(), course.headers.begin(), course.headers.end());
    lab.steps.push_back(step);
  }
  if (lab.steps.empty()) steps.fail("a lab needs at least one step");
  add_thresholds(course, lab);
  apply_step_changes(course, lab);

  for (const fs::path& file : sorted_contents(lab.folder / "grading")) {
    if (file.extension() == ".cpp") lab.judge_files.push_back(file);
  }
  return lab;
}

}  // namespace gpulab
