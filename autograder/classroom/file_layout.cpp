#include "autograder/classroom/reports.hpp"
#include "autograder/headers/includes.hpp"

namespace gpulab {
namespace {

/// Writes the files, and removes those that an earlier run wrote and that are no longer among them.
void replace_step_files(const fs::path& folder, const Lab& lab, const Submission& submission,
                        bool with_answers) {
  std::map<std::string, std::string> files;
  std::vector<std::string> earlier = {answers_file_name};
  for (const Step& step : lab.steps) {
    for (const auto& [name, text] : submission.files_of(lab, step)) files[name] = text;
    for (const SourceFile& file : files_of_step(step, folder)) {
      earlier.push_back(file.name);
    }
  }
  const auto answers = submission.files.find(place_of_answers(lab));
  if (with_answers && answers != submission.files.end()) files[answers_file_name] = answers->second;
  for (const std::string& name : earlier) {
    if (!files.contains(name)) fs::remove(folder / name);
  }
  fs::create_directories(folder);
  for (const auto& [name, text] : files) update_file(folder / name, text);
}

}  // namespace

void lay_out_files(const Classroom& room, const std::vector<Marks>& everyone) {
  const fs::path& out = room.folder.path();
  for (const Lab& lab : room.labs) {
    const fs::path similarity = out / "similarity" / lab.id;
    for (const Step& step : lab.steps) {
      for (const std::string& name : step.file_names()) {
        const fs::path skeleton = lab.folder / name;
        if (fs::exists(skeleton)) update_file(similarity / "given" / name, read_file(skeleton));
      }
    }
    for (const Marks& marks : everyone) {
      const Student& student = *marks.student;
      if (student.is_absent()) continue;
      const Submission& graded = marks.version.submission;
      replace_step_files(similarity / "students" / student.name, lab, graded, false);
      replace_step_files(out / "submissions" / student.name / lab.id, lab, graded, true);
      const bool differs = student.attempts.size() > 1 || student.replacement;
      for (std::size_t count = 1; differs && count <= student.attempts.size(); ++count) {
        replace_step_files(out / "attempts" / student.name / std::to_string(count) / lab.id, lab,
                           handed_in(student, count, room.labs), true);
      }
    }
  }
}

}  // namespace gpulab
