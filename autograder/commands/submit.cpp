#include <fmt/format.h>

#include <memory>

#include "autograder/authoring/lab_files.hpp"
#include "autograder/authoring/manifest.hpp"
#include "autograder/commands/subcommand.hpp"
#include "autograder/compile/source_scan.hpp"
#include "autograder/course/location.hpp"
#include "autograder/course/selection.hpp"
#include "autograder/report/terminal.hpp"
#include "autograder/system/encoding.hpp"

namespace gpulab {
namespace {

constexpr std::size_t largest_submitted_file = std::size_t{4} << 20;

struct SubmitArguments {
  std::vector<std::string> labs;
  std::string course;
  std::string out;
};

/// Returns the lab's lines of the receipt.
std::string pack_lab(const Lab& lab, FileSet& files) {
  std::vector<std::string> names;
  for (const Step& step : lab.steps) names.push_back(step.file_name());
  names.emplace_back(answers_file_name);
  std::string receipt = lab.id + '\n';
  for (const std::string& name : names) {
    std::string state = "missing";
    if (fs::is_regular_file(lab.folder / name)) {
      const std::string text = read_file(lab.folder / name, largest_submitted_file);
      files[fs::path(lab.id) / name] = text;
      const bool is_begun =
          name == answers_file_name || scan_source(plain_text(text)).todo_lines.empty();
      state = is_begun ? "packed" : "packed, but not started: it still has a LAB_TODO";
    }
    receipt += fmt::format("  {:<24} {}\n", name, state);
  }
  return receipt;
}

/// With these, a step may pass at home and fail in class.
void warn_of_code_left_behind(const Lab& lab, const Manifest& manifest) {
  for (const fs::path& file : sorted_contents(lab.folder)) {
    const std::string path = lab_path(lab, file.filename());
    const bool is_header = file.extension() == ".hpp" || file.extension() == ".cuh";
    if (!is_header || manifest.lists(path, read_file(file))) continue;
    write_note(fmt::format("{} is not handed in: {}", shown_path(file),
                           manifest.digests.contains(path)
                               ? "your steps are graded without your changes to it"
                               : "move what your steps need of it into their own files"));
  }
}

int submit_work(const SubmitArguments& arguments) {
  const Course course = find_course(arguments.course);
  const fs::path zip =
      arguments.out.empty() ? course.root / "submission.zip" : fs::path(arguments.out);
  if (zip.extension() != ".zip" ||
      (fs::exists(zip) && !(fs::is_regular_file(zip) && read_file(zip).starts_with("PK")))) {
    throw std::runtime_error("will not write " + shown_path(zip) + ", which is not a zip file");
  }
  const std::optional<Manifest> manifest = find_manifest(course.root);
  FileSet files;
  std::string receipt;
  for (const Lab& lab : select_labs(course, arguments.labs)) {
    receipt += pack_lab(lab, files);
    if (manifest) warn_of_code_left_behind(lab, *manifest);
  }
  if (files.empty()) throw std::runtime_error("there is no step file to pack");
  write_zip(zip, "", files);
  write_out(stdout,
            fmt::format("{}\nHand in {}. Nothing has been sent.\n", receipt, shown_path(zip)));
  return 0;
}

}  // namespace

Subcommand submit_command() {
  const auto arguments = std::make_shared<SubmitArguments>();
  return {.name = "submit",
          .summary = "Pack your step files and answers.md, to hand in",
          .options = {labs_argument(arguments->labs), course_option(arguments->course),
                      text_option("--out", arguments->out, "FILE",
                                  "The zip to write; default submission.zip in the course")},
          .run = [arguments] { return submit_work(*arguments); }};
}

}  // namespace gpulab
