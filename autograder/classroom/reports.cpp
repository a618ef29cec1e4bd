#include "autograder/classroom/reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "autograder/course/selection.hpp"
#include "autograder/headers/includes.hpp"
#include "autograder/system/csv.hpp"
#include "autograder/system/encoding.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

std::string junit_property(const std::string& name, const std::string& value) {
  return fmt::format(R"(<property name="{}" value="{}"/>)", name, escape_markup(value));
}

/// Empty for a step that passed.
std::string junit_outcome(const StepMark& mark) {
  if (mark.has_passed()) return "";
  if (mark.step->optional) return "skipped";
  return mark.score ? "failure" : "error";
}

std::string junit_case(const std::string& student, const StepMark& mark) {
  std::string xml = fmt::format(
      "    <testcase classname=\"{}\" name=\"{}\">\n      <properties>{}{}</properties>\n", student,
      name_of(*mark.lab, *mark.step),
      junit_property("score", mark.score ? points_text(*mark.score) : ""),
      junit_property("max_score", points_text(mark.step->points)));
  if (const std::string outcome = junit_outcome(mark); !outcome.empty()) {
    xml += fmt::format("      <{0} message=\"{1}: {2}\">{3}</{0}>\n", outcome, mark.status,
                       escape_markup(mark.message),
                       escape_markup(mark.verdict ? mark.verdict->details : ""));
  }
  return xml + "    </testcase>\n";
}

std::string feedback_line(const StepMark& mark, std::size_t id_width) {
  const std::string points =
      mark.step->optional
          ? "extra"
          : fmt::format("{}/{}", mark.score ? points_text(*mark.score) : "?", mark.step->points);
  const bool is_modelled = mark.verdict && mark.verdict->speedup > 0 && !mark.verdict->is_measured;
  return fmt::format("  {:<12}  {:<{}}  {:>7}  {}{}\n", mark.status, mark.step->id, id_width,
                     points, mark.message, is_modelled ? "; modelled" : "");
}

std::string titled_list(const std::string& title, const std::vector<std::string>& lines) {
  return lines.empty() ? "" : fmt::format("\n{}:\n  {}\n", title, join(lines, "\n  "));
}

/// Writes the files, and removes those that an earlier run wrote and that are no longer among them.
void replace_step_files(const fs::path& folder, const Lab& lab,
                        const std::map<std::string, std::string>& files) {
  std::vector<std::string> earlier = {answers_file_name};
  for (const Step& step : lab.steps) {
    for (const SourceFile& file : file_with_headers(step.file_name(), folder)) {
      earlier.push_back(file.name);
    }
  }
  for (const std::string& name : earlier) {
    if (!files.contains(name)) fs::remove(folder / name);
  }
  for (const auto& [name, text] : files) update_file(folder / name, text);
}

}  // namespace

std::string grades_csv(const Classroom& room, const Overrides& overrides,
                       const std::vector<Marks>& everyone) {
  std::string csv = "student,score,max_score,late,lms_id";
  for (const Lab& lab : room.labs) {
    for (const Step& step : lab.steps) {
      if (!step.optional) csv += ',' + name_of(lab, step);
    }
  }
  for (const auto& written : overrides.written_points) csv += ',' + written.first + "/written";
  csv += ",review,overrides,notes\n";

  for (const Marks& marks : everyone) {
    const Student& student = *marks.student;
    std::vector<std::string> cells = {inert_csv_cell(student.name), points_text(marks.score),
                                      points_text(marks.max_score), marks.late ? "yes" : "no",
                                      student.lms_id};
    for (const StepMark& mark : marks.steps) {
      if (!mark.step->optional) cells.push_back(mark.score ? points_text(*mark.score) : "");
    }
    for (const auto& written : overrides.written_points) {
      const auto mark = marks.written.find(written.first);
      cells.push_back(mark == marks.written.end() ? "" : points_text(mark->second));
    }
    for (const auto* const list : {&marks.review, &marks.overrides, &student.submission.notes}) {
      cells.push_back(inert_csv_cell(one_line(join(*list, " | "), std::string::npos)));
    }
    csv += join(cells, ",") + '\n';
  }
  return csv;
}

std::string junit_xml(const std::vector<Marks>& everyone) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const Marks& marks : everyone) {
    const std::string student = escape_markup(marks.student->name);
    const auto count = [&](const char* outcome) {
      return std::ranges::count(marks.steps, outcome, junit_outcome);
    };
    xml += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n"
        "    <properties>{}{}</properties>\n",
        student, marks.steps.size(), count("failure"), count("error"), count("skipped"),
        junit_property("score", points_text(marks.score)),
        junit_property("max_score", points_text(marks.max_score)));
    for (const StepMark& mark : marks.steps) xml += junit_case(student, mark);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

std::string feedback_text(const Course& course, const Marks& marks) {
  std::size_t id_width = 0;
  for (const StepMark& mark : marks.steps) id_width = std::max(id_width, mark.step->id.size());
  std::set<std::string> graded_with;
  std::string table;
  std::string details;
  for (const StepMark& mark : marks.steps) {
    if (mark.step == mark.lab->steps.data()) {
      table += fmt::format("\nLab {}: {}\n", number_of(mark.lab->id), mark.lab->title);
    }
    table += feedback_line(mark, id_width);
    if (!mark.verdict || mark.verdict->graded_with.empty()) continue;
    graded_with.insert(mark.verdict->graded_with);
    details += mark.verdict->details;
  }

  std::string text = fmt::format("{}: {}{}\n", course.title, marks.student->name,
                                 marks.late ? " (handed in late)" : "");
  for (const std::string& tools : graded_with) {
    text += fmt::format("Graded on {}\n", tools);
  }
  if (!graded_with.empty()) text += "The test data came from the class's secret seed.\n";
  text += table + titled_list("About your files", marks.student->submission.notes) +
          titled_list("From your instructor", marks.overrides) +
          titled_list("Still for your instructor to look at", marks.review);
  return text +
         fmt::format("\nScore: {}/{}{}\n", points_text(marks.score), points_text(marks.max_score),
                     marks.review.empty() ? "" : " so far") +
         details;
}

void lay_out_files(const Classroom& room, const std::vector<Student>& students) {
  for (const Lab& lab : room.labs) {
    const fs::path similarity = room.folder.path() / "similarity" / lab.id;
    for (const Step& step : lab.steps) {
      const fs::path skeleton = lab.folder / step.file_name();
      if (fs::exists(skeleton))
        update_file(similarity / "given" / step.file_name(), read_file(skeleton));
    }
    for (const Student& student : students) {
      const fs::path own = room.folder.path() / "submissions" / student.name / lab.id;
      fs::create_directories(own);
      std::map<std::string, std::string> files;
      for (const Step& step : lab.steps) {
        for (const auto& [name, text] : student.submission.files_of(lab, step)) files[name] = text;
      }
      replace_step_files(similarity / "students" / student.name, lab, files);
      const auto answers = student.submission.files.find(lab.id + '/' + answers_file_name);
      if (answers != student.submission.files.end()) files[answers_file_name] = answers->second;
      replace_step_files(own, lab, files);
    }
  }
}

}  // namespace gpulab
