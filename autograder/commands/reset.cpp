#include <fmt/format.h>

#include <memory>

#include "autograder/commands/subcommand.hpp"
#include "autograder/course/location.hpp"
#include "autograder/course/selection.hpp"
#include "autograder/course/skeleton.hpp"
#include "autograder/learner/own_work.hpp"
#include "autograder/report/terminal.hpp"

namespace gpulab {
namespace {

struct ResetArguments {
  std::string course;
  std::string lab;
  std::string step;
};

std::string require_skeleton(const Course& course, Place place) {
  if (auto skeleton = find_skeleton(course.root, *place.lab, *place.step)) return *skeleton;
  throw std::runtime_error(fmt::format(
      "the skeleton of {} is neither at {} nor in git's history, so nothing was reset.\n"
      "Copy the file from a fresh download of the course.",
      shown_path(place.file()),
      shown_path(kept_skeleton_file(course.root, *place.lab, *place.step))));
}

/// Says what it did.
std::string restore_skeleton(const Progress& progress, Place place, const std::string& skeleton) {
  const fs::path file = place.file();
  std::string kept;
  if (fs::exists(file)) {
    const std::string work = read_file(file);
    if (work == skeleton) return shown_path(file) + " is the skeleton already\n";
    kept = "; your work is in " + shown_path(progress.keep_copy(*place.lab, *place.step, work));
  }
  replace_file(file, skeleton);
  return fmt::format("Restored {}{}\n", shown_path(file), kept);
}

int reset_steps(const ResetArguments& arguments) {
  const Course course = find_course(arguments.course);
  std::vector<Lab> labs = select_labs(course, {arguments.lab});
  narrow(labs, arguments.step, "");
  const std::vector<Place> places = places_in(labs);
  std::vector<std::string> skeletons;
  skeletons.reserve(places.size());
  for (const Place place : places) skeletons.push_back(require_skeleton(course, place));
  for (std::size_t i = 0; i < places.size(); ++i) {
    write_out(stdout, restore_skeleton(Progress(course), places[i], skeletons[i]));
  }
  return 0;
}

}  // namespace

Subcommand reset_command() {
  const auto arguments = std::make_shared<ResetArguments>();
  return {.name = "reset",
          .summary = "Restore a lab's skeletons, and keep a copy of your work",
          .options = {required(text_option("LAB", arguments->lab, "", "3, 03 or 03_atomic_max")),
                      step_option(arguments->step), course_option(arguments->course)},
          .run = [arguments] { return reset_steps(*arguments); }};
}

}  // namespace gpulab
