#include "autograder/classroom/overrides.hpp"

#include "autograder/course/selection.hpp"
#include "autograder/course/yaml_entry.hpp"

namespace gpulab {
namespace {

double points_between(const Entry& entry, double least, double most) {
  if (entry.real() >= least && entry.real() <= most) return entry.real();
  entry.fail(fmt::format("{} must be from {} to {}", entry.name(), least, most));
}

const Lab& graded_lab(const Classroom& room, const Entry& entry, const std::string& request) {
  for (const Lab& lab : room.labs) {
    if (names_id(request, lab.id)) return lab;
  }
  entry.fail(fmt::format("'{}' is not among the labs graded here: {}", request,
                         join(room.settings.labs, ", ")));
}

Override read_step_override(const Classroom& room, const Entry& item, const Entry& named) {
  const fs::path request = named.text();
  if (!request.has_parent_path() && room.labs.size() > 1) named.fail("write it as LAB/STEP");
  const Lab& lab = request.has_parent_path() ? graded_lab(room, named, request.parent_path())
                                             : room.labs.front();
  for (const Step& step : lab.steps) {
    if (!names_id(request.filename().string(), step.id)) continue;
    return {Override::Kind::step, name_of(lab, step),
            points_between(item.get("points"), 0, step.points)};
  }
  named.fail(fmt::format("{} has no step '{}'", lab.id, request.filename().string()));
}

Override read_override(const Classroom& room, const Overrides& overrides, const Entry& item) {
  using Kind = Override::Kind;
  if (const auto step = item.find("step")) {
    item.allow_only({"step", "points", "reason"});
    return read_step_override(room, item, *step);
  }
  if (const auto written = item.find("written")) {
    item.allow_only({"written", "points", "reason"});
    const std::string& lab = graded_lab(room, *written, written->text()).id;
    if (!overrides.written_points.contains(lab)) {
      written->fail(
          fmt::format("first say what these answers are out of: written: {{{}: 10}}", lab));
    }
    return {Kind::written, lab,
            points_between(item.get("points"), 0, overrides.written_points.at(lab))};
  }
  for (const auto& [key, kind] :
       {std::pair("add", Kind::add), {"score", Kind::score}, {"late", Kind::late}}) {
    const auto value = item.find(key);
    if (!value) continue;
    item.allow_only({key, "reason"});
    if (kind == Kind::late) return {kind, "", value->truth() ? 1.0 : 0.0};
    return {kind, "", points_between(*value, kind == Kind::add ? -most_points : 0, most_points)};
  }
  item.fail("an override needs one of step, written, add, score and late");
}

}  // namespace

Overrides load_overrides(const Classroom& room, const std::vector<Student>& students) {
  Overrides overrides;
  if (!fs::exists(room.folder.overrides())) return overrides;
  const Entry top = Entry::open(room.folder.overrides());
  top.allow_only({"format", "written", "students"});
  const auto members_of = [&](const std::string& key) {
    const auto entry = top.find(key);
    return entry ? entry->members() : std::vector<Entry>();
  };
  for (const Entry& lab : members_of("written")) {
    overrides.written_points[graded_lab(room, lab, lab.name()).id] =
        points_between(lab, 0, most_points);
  }
  for (const Entry& student : members_of("students")) {
    std::string name;
    try {
      name = student_named(students, student.name()).name;
    } catch (const std::runtime_error& error) {
      student.fail(error.what());
    }
    std::vector<Override>& list = overrides.by_student[name];
    for (const Entry& item : student.items()) {
      Override next = read_override(room, overrides, item);
      next.reason = item.get("reason").text();
      for (const Override& earlier : list) {
        if (next.kind != Override::Kind::add && next.kind == earlier.kind &&
            next.target == earlier.target) {
          item.fail("an earlier override of " + name + " says the same thing");
        }
      }
      list.push_back(next);
    }
  }
  return overrides;
}

void offer_overrides_file(const Classroom& room) {
  if (fs::exists(room.folder.overrides())) return;
  const Lab& lab = room.labs.front();
  replace_file(
      room.folder.overrides(),
      fmt::format(R"(# Your decisions. gpulab never changes this file; the student sees each reason.
format: 1

# What each lab's answers.md is out of, if you mark it.
written:
#  {0}: 10

students:
#  STUDENT:
#    - {{step: {1}, points: 5, reason: Granted on appeal.}}
#    - {{written: {0}, points: 8, reason: Question 2 lacks its estimate.}}
#    - {{add: -10, reason: Two days late.}}
#    - {{score: 50, reason: Graded by hand.}}
#    - {{late: false, reason: Extension granted.}}
)",
                  lab.id, name_of(lab, lab.steps.front())));
}

}  // namespace gpulab
