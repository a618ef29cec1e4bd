#include "autograder/authoring/lab_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "autograder/authoring/words.hpp"
#include "autograder/compile/source_scan.hpp"
#include "autograder/course/skeleton.hpp"
#include "autograder/course/thresholds.hpp"
#include "autograder/system/encoding.hpp"

namespace gpulab {
namespace {

bool is_unstarted(const std::string& source) { return !scan_source(source).todo_lines.empty(); }

std::string device_file_for(const fs::path& file, const std::vector<Lab>& labs) {
  if (!is_thresholds_file(file)) return read_file(file);
  GpuThresholds thresholds = load_thresholds(file);
  std::erase_if(thresholds.labs, [&](const auto& lab) {
    return std::ranges::count(labs, lab.first, &Lab::id) == 0;
  });
  return to_yaml(thresholds);
}

}  // namespace

std::string lab_path(const Lab& lab, const std::string& name) {
  return fs::path("labs") / lab.id / name;
}

std::string skeleton_to_give(const Course& course, const Lab& lab, const Step& step,
                             StepEdits edits) {
  const fs::path file = lab.folder / step.file_name();
  std::string text = fs::exists(file) ? read_file(file) : "";
  if (edits == StepEdits::are_the_skeleton && is_unstarted(text)) return text;
  const std::optional<std::string> kept = find_skeleton(course.root, lab, step);
  if (kept && is_unstarted(*kept)) return *kept;
  if (is_unstarted(text)) return text;
  throw std::runtime_error(fs::exists(file)
                               ? shown_path(file) +
                                     " has no LAB_TODO, so it may be solved, and neither git nor "
                                     ".skeletons/ has its skeleton. Put the skeleton back."
                               : "there is no skeleton " + shown_path(file));
}

FileSet files_of_lab(const Course& course, const Lab& lab, StepEdits edits,
                     std::vector<std::string>& notes) {
  FileSet files;
  for (const Step& step : lab.steps) {
    const fs::path file = lab.folder / step.file_name();
    const std::string skeleton = skeleton_to_give(course, lab, step, edits);
    files[lab_path(lab, step.file_name())] = skeleton;
    if (fs::exists(file) && plain_text(read_file(file)) != plain_text(skeleton)) {
      notes.push_back(fmt::format("took the skeleton of {}, without your edits", shown_path(file)));
    }
  }

  const auto path_of = [&](const fs::path& file) {
    return lab_path(lab, file.lexically_relative(lab.folder));
  };
  const auto is_wanted = [&](const fs::path& file) {
    const std::string name = file.filename();
    if (name == answers_file_name) return false;
    return file == lab.folder / "README.md" || file == lab.folder / "lab.yaml" ||
           file == lab.folder / "steps.hpp" || std::ranges::count(lab.judge_files, file) > 0 ||
           std::ranges::any_of(files, [&](const auto& had) { return has_word(had.second, name); });
  };
  std::vector<fs::path> rest = files_below(lab.folder);
  std::erase_if(rest, [&](const fs::path& file) { return files.contains(path_of(file)); });
  for (auto next = std::ranges::find_if(rest, is_wanted); next != rest.end();
       next = std::ranges::find_if(rest, is_wanted)) {
    files[path_of(*next)] = read_file(*next);
    rest.erase(next);
  }
  for (const fs::path& file : rest) notes.push_back("left out " + shown_path(file));
  return files;
}

FileSet files_of_labs(const Course& course, const std::vector<Lab>& labs, StepEdits edits,
                      std::vector<std::string>& notes) {
  FileSet files;
  for (const Lab& lab : labs) {
    files.merge(files_of_lab(course, lab, edits, notes));
    for (const Step& step : lab.steps) {
      files[kept_skeleton_file("", lab, step)] = files.at(lab_path(lab, step.file_name()));
    }
  }
  for (const fs::path& file : sorted_contents(course.root / "devices")) {
    if (file.extension() == ".yaml")
      files["devices" / file.filename()] = device_file_for(file, labs);
  }
  return files;
}

}  // namespace gpulab
