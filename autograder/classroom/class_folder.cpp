#include "autograder/classroom/class_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "autograder/system/digest.hpp"
#include "autograder/system/named_lock.hpp"

namespace gpulab {
namespace {

using Json = nlohmann::json;

constexpr int state_format = 1;

void store_json(const fs::path& path, Json json) {
  json["format"] = state_format;
  update_file(path, json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

void check_format(const fs::path& path, const Json& json) {
  if (json.at("format") == state_format) return;
  throw std::runtime_error(fmt::format("{}: this gpulab reads format {}, not {}", shown_path(path),
                                       state_format, json.at("format").dump()));
}

template <typename Read>
auto load_json(const fs::path& path, Read read) {
  try {
    const Json json = Json::parse(read_file(path));
    check_format(path, json);
    return read(json);
  } catch (const Json::exception& error) {
    throw std::invalid_argument(fmt::format("{} is damaged: {}", shown_path(path), error.what()));
  }
}

Status status_named(const std::string& name) {
  auto status = Status::passed;
  while (status != Status::grader_error && name_of(status) != name) {
    status = static_cast<Status>(static_cast<int>(status) + 1);
  }
  return status;
}

}  // namespace

ClassFolder::ClassFolder(const fs::path& path) : path_(fs::weakly_canonical(fs::absolute(path))) {}

void ClassFolder::create() const {
  if (fs::exists(state() / "locks")) return;
  const auto is_foreign = [&](const fs::path& entry) {
    return entry != overrides() && entry != replacements() && entry != state();
  };
  if (fs::is_regular_file(path_) || std::ranges::any_of(sorted_contents(path_), is_foreign)) {
    throw std::runtime_error(
        shown_path(path_) +
        " holds something other than a class's grades: give --out a new folder");
  }
  fs::create_directories(state());
  fs::permissions(path_, fs::perms::owner_all);
  open_file(state() / "locks", O_WRONLY | O_CREAT);
}

std::optional<ClassSettings> ClassFolder::settings() const {
  if (!fs::exists(path_ / "class.json")) return std::nullopt;
  return load_json(path_ / "class.json", [](const Json& json) {
    return ClassSettings{
        json.at("seed"),      json.at("backend"),          json.at("labs"),
        json.at("downloads"), json.at("gradebook_column"), json.at("scale_to_gradebook")};
  });
}

void ClassFolder::store(const ClassSettings& settings) const {
  store_json(path_ / "class.json", {{"seed", settings.seed},
                                    {"backend", settings.backend},
                                    {"labs", settings.labs},
                                    {"downloads", settings.downloads},
                                    {"gradebook_column", settings.gradebook_column},
                                    {"scale_to_gradebook", settings.scale_to_gradebook}});
}

std::vector<Student> ClassFolder::students() const {
  std::vector<Student> students;
  for (const fs::path& record : sorted_contents(state() / "students")) {
    if (record.extension() != ".json") continue;
    Student student = load_json(record, [&](const Json& json) {
      return Student{record.stem(), json.at("lms"), json.at("lms_id"), json.at("late"),
                     Submission{json.at("files"), json.at("doubts"), json.at("notes")}};
    });
    for (auto& [place, text] : student.submission.files) text = read_file(state() / "files" / text);
    students.push_back(std::move(student));
  }
  std::ranges::sort(students, {}, &Student::name);
  return students;
}

void ClassFolder::store(const Student& student) const {
  // Apart from the record, since JSON cannot hold a file in an 8-bit encoding.
  std::map<std::string, std::string> digests;
  for (const auto& [place, text] : student.submission.files) {
    update_file(state() / "files" / (digests[place] = sha256(text)), text);
  }
  store_json(state() / "students" / (student.name + ".json"),
             {{"lms", student.lms},
              {"lms_id", student.lms_id},
              {"late", student.late},
              {"files", digests},
              {"doubts", student.submission.doubts},
              {"notes", student.submission.notes}});
}

std::optional<Verdict> ClassFolder::verdict(const std::string& key) const {
  const fs::path path = state() / "results" / (key + ".json");
  if (!fs::exists(path)) return std::nullopt;
  try {
    return load_json(path, [](const Json& json) {
      return Verdict{json.at("tools"),    json.at("graded_with"), status_named(json.at("status")),
                     json.at("score"),    json.at("message"),     json.at("details"),
                     json.at("findings"), json.at("speedup"),     json.at("time_us"),
                     json.at("measured")};
    });
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

void ClassFolder::store(const std::string& key, const Verdict& verdict) const {
  store_json(state() / "results" / (key + ".json"), {{"tools", verdict.tools},
                                                     {"graded_with", verdict.graded_with},
                                                     {"status", name_of(verdict.status)},
                                                     {"score", verdict.score},
                                                     {"message", verdict.message},
                                                     {"details", verdict.details},
                                                     {"findings", verdict.findings},
                                                     {"speedup", verdict.speedup},
                                                     {"time_us", verdict.time_us},
                                                     {"measured", verdict.is_measured}});
}

Descriptor ClassFolder::lock(const std::string& name) const {
  return lock_name(state() / "locks", name);
}

std::optional<Descriptor> ClassFolder::try_lock(const std::string& name) const {
  return try_lock_name(state() / "locks", name);
}

void update_file(const fs::path& path, std::string_view text) {
  if (fs::is_regular_file(path) && read_file(path) == text) return;
  fs::create_directories(path.parent_path());
  replace_file(path, text);
}

}  // namespace gpulab
