#include "autograder/classroom/marks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpulab {
namespace {

StepMark mark_step(const Classroom& room, const Student& student, const Lab& lab,
                   const Step& step) {
  StepMark mark{&lab, &step};
  const std::vector<SourceFile> files = student.submission.files_of(lab, step);
  if (!files.empty()) mark.verdict = room.folder.verdict(room.key_of(lab, step, files));
  const auto doubt = student.submission.doubts.find(place_of(lab, step));
  if (mark.verdict) {
    mark.status = name_of(mark.verdict->status);
    mark.message = mark.verdict->message;
    if (exit_status_for(mark.verdict->status) != 2) mark.score = mark.verdict->score;
  } else if (!files.empty()) {
    mark.status = "pending";
    mark.message = "not graded yet with the present settings";
  } else if (doubt != student.submission.doubts.end()) {
    mark.status = "unclear";
    mark.message = doubt->second;
  } else {
    mark.status = name_of(Status::not_started);
    mark.message = "no file for it was handed in";
    mark.score = 0;
  }
  return mark;
}

/// Returns what it did, in words. A whole score is left to the caller.
std::string apply_override(const Override& decision, const Overrides& overrides, Marks& marks) {
  const std::string points = points_text(decision.value);
  switch (decision.kind) {
    case Override::Kind::step:
      for (StepMark& mark : marks.steps) {
        if (name_of(*mark.lab, *mark.step) != decision.target) continue;
        mark.score = decision.value;
        mark.is_overridden = true;
      }
      return fmt::format("{} is set to {}", decision.target, points);
    case Override::Kind::written:
      marks.written[decision.target] = decision.value;
      return fmt::format("the written answers of {} earn {}/{}", decision.target, points,
                         points_text(overrides.written_points.at(decision.target)));
    case Override::Kind::add:
      marks.score += decision.value;
      return fmt::format("{}{} points", decision.value < 0 ? "" : "+", points);
    case Override::Kind::late:
      marks.late = decision.value != 0;
      return marks.late ? "late" : "not late";
    case Override::Kind::score:
      break;
  }
  return "the score is set to " + points;
}

void add_up(const Overrides& overrides, Marks& marks) {
  for (const StepMark& mark : marks.steps) {
    if (mark.step->optional) continue;
    marks.score += mark.score.value_or(0);
    marks.max_score += mark.step->points;
    if (!mark.has_passed()) marks.exit_status = std::max(marks.exit_status, 1);
    if (mark.score) continue;
    marks.review.push_back(
        fmt::format("{} ({}): {}", name_of(*mark.lab, *mark.step), mark.status, mark.message));
    if (mark.status != "unclear") marks.exit_status = 2;
  }
  const Submission& submission = marks.student->submission;
  for (const auto& [lab, points] : overrides.written_points) {
    marks.max_score += points;
    const std::string place = lab + '/' + answers_file_name;
    if (marks.written.contains(lab)) {
      marks.score += marks.written[lab];
    } else if (submission.doubts.contains(place)) {
      marks.review.push_back(place + " (unclear): " + submission.doubts.at(place));
    } else if (submission.files.contains(place)) {
      marks.review.push_back(place + " is not marked yet");
    }
  }
  marks.score = std::max(marks.score, 0.0);
}

}  // namespace

bool StepMark::has_passed() const {
  return is_overridden ? score == step->points : verdict && verdict->status == Status::passed;
}

Marks marks_of(const Classroom& room, const Student& student, bool late,
               const Overrides& overrides) {
  Marks marks{.student = &student, .late = late};
  for (const Lab& lab : room.labs) {
    for (const Step& step : lab.steps) marks.steps.push_back(mark_step(room, student, lab, step));
  }
  std::optional<double> whole_score;
  if (const auto own = overrides.by_student.find(student.name); own != overrides.by_student.end()) {
    for (const Override& decision : own->second) {
      marks.overrides.push_back(apply_override(decision, overrides, marks) + ": " +
                                decision.reason);
      if (decision.kind == Override::Kind::score) whole_score = decision.value;
    }
  }
  add_up(overrides, marks);
  if (whole_score) {
    marks.score = *whole_score;
    marks.review.clear();
    marks.exit_status = marks.score < marks.max_score ? 1 : 0;
  }
  return marks;
}

std::string points_text(double points) { return fmt::format("{}", std::round(points * 100) / 100); }

}  // namespace gpulab
