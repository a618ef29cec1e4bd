#include "autograder/authoring/handout.hpp"

#include <fmt/format.h>

#include <memory>

#include "autograder/commands/subcommand.hpp"
#include "autograder/course/location.hpp"
#include "autograder/course/selection.hpp"
#include "autograder/report/terminal.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

struct HandoutArguments {
  std::string target;
  std::vector<std::string> labs;
  std::string course;
  bool edited_skeletons = false;
};

int write_handout(const HandoutArguments& arguments) {
  const fs::path target = arguments.target;
  require_vacant(target);
  const Course course = find_course(arguments.course);
  const std::vector<Lab> labs = select_labs(course, arguments.labs);
  const Handout handout = make_handout(
      course, labs, arguments.edited_skeletons ? StepEdits::are_the_skeleton : StepEdits::are_work);
  if (target.extension() == ".zip") {
    write_zip(target, target.stem(), handout.files);
  } else {
    write_folder(target, handout.files);
  }

  for (const std::string& note : handout.notes) write_note(note);
  std::string text = fmt::format("Wrote {}, with no solutions, for:\n", shown_path(target));
  for (const Lab& lab : labs) text += fmt::format("  {}\n", lab.id);
  write_out(stdout, text);
  return 0;
}

}  // namespace

Subcommand handout_command() {
  const auto arguments = std::make_shared<HandoutArguments>();
  return {.name = "handout",
          .summary = "Write a student's copy of the course, without solutions",
          .options = {required(text_option("DIR", arguments->target, "",
                                           "A new or empty folder, or NAME.zip")),
                      labs_argument(arguments->labs), course_option(arguments->course),
                      flag_option("--edited-skeletons", arguments->edited_skeletons,
                                  "Hand out your edits to step files that still have a LAB_TODO")},
          .run = [arguments] { return write_handout(*arguments); }};
}

}  // namespace gpulab
