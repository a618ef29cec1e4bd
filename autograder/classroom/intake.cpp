#include "autograder/classroom/intake.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "autograder/system/encoding.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

constexpr Allowance one_class(2'000'000, std::uint64_t{32} << 30);
constexpr std::size_t longest_student_name = 200;

/// Whose an entry at the top of the class is.
struct Owner {
  Student student;
  std::string file{};  ///< What the student called it.
};

/// With %XX for what would trouble a file system, a terminal or a CMake list.
std::string safe_name(const std::string& name) {
  const bool is_utf8 = valid_utf8(name) == name;
  std::string safe;
  for (const unsigned char c : trim(name)) {
    const bool is_safe =
        c >= 0x80 ? is_utf8 : c >= ' ' && !contains("\x7F/\\;[]\"", std::string(1, c));
    safe += is_safe ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  if (safe.empty() || safe.starts_with('.')) safe.insert(0, "_");
  // The end is kept, since an LMS's number stands there.
  const std::size_t excess = safe.size() - std::min(safe.size(), longest_student_name);
  return excess == 0 ? safe : '_' + valid_utf8(safe.substr(excess));
}

bool is_lms_number(std::string_view text) {
  return parse_number<std::uint64_t>(text) && !text.starts_with('0');
}

/// "<Full Name>_<n>_assignsubmission_<plug-in>[_<filename>]"
std::optional<Owner> moodle_owner(const std::string& entry) {
  const std::string_view marker = "_assignsubmission_";
  const std::size_t end = entry.find(marker);
  if (end == std::string::npos) return std::nullopt;
  const std::string name = entry.substr(0, end);
  const std::string id = name.substr(name.rfind('_') + 1);
  if (!is_lms_number(id)) return std::nullopt;
  const std::size_t file = entry.find('_', end + marker.size());
  return Owner{{name, "moodle", id}, file == std::string::npos ? "" : entry.substr(file + 1)};
}

/// "<name>[_LATE]_<user>_<attachment>_<filename>", "[LATE_]anon_<id>_<attachment>_<filename>", and
/// for what was typed in or linked, "<name>[_LATE]_<user>_text.html" or "..._link.html".
std::optional<Owner> canvas_owner(const std::string& entry) {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at <= entry.size(); at += parts.back().size() + 1) {
    parts.push_back(entry.substr(at, entry.find('_', at) - at));
  }
  for (auto id = parts.begin() + 1; parts.end() - id >= 2; ++id) {
    const bool is_anonymous = id[-1] == "anon";
    const bool is_upload = is_lms_number(id[1]) && id + 2 != parts.end();
    const bool is_page = id[1] == "text.html" || id[1] == "link.html";
    if (!(is_anonymous || is_lms_number(*id)) || !(is_upload || is_page)) continue;
    std::vector<std::string> name(parts.begin(), id + 1);
    const bool late = std::erase(name, "LATE") > 0 || (name.size() > 2 && id[-1] == "late");
    if (id[-1] == "late" && late) name.erase(name.end() - 2);
    return Owner{{join(name, "_"), "canvas", is_anonymous ? "" : *id, late},
                 join({id + (is_upload ? 2 : 1), parts.end()}, "_")};
  }
  return std::nullopt;
}

std::optional<Owner> lms_owner(const std::string& entry) {
  const auto owner = moodle_owner(entry);
  return owner ? owner : canvas_owner(entry);
}

std::optional<Owner> owner_of(const std::string& entry, bool is_folder) {
  if (auto owner = lms_owner(entry)) return owner;
  if (is_folder) return Owner{{entry}, entry};
  const std::string stem = is_unopened_archive(entry) ? fs::path(entry).stem().string()
                                                      : std::string(without_archive_ending(entry));
  return stem == entry ? std::nullopt : std::optional(Owner{{stem}, entry});
}

using Entries = std::map<std::string, bool>;  ///< Names, and whether each is a folder.

Entries entries_below(const Entries& paths, const std::string& prefix) {
  Entries entries;
  for (const auto& [path, is_folder] : paths) {
    if (!path.starts_with(prefix)) continue;
    const std::size_t slash = path.find('/', prefix.size());
    entries[path.substr(prefix.size(), slash - prefix.size())] |= is_folder || slash != path.npos;
  }
  return entries;
}

std::size_t count_owned(const Entries& entries) {
  return std::ranges::count_if(
      entries, [](const auto& entry) { return owner_of(entry.first, entry.second).has_value(); });
}

bool holds_lms_entry(const Entries& entries) {
  return std::ranges::any_of(entries,
                             [](const auto& entry) { return lms_owner(entry.first).has_value(); });
}

/// Whether step files lie in labs' folders at `prefix`, or right there beside no student.
bool is_one_submission(const Entries& paths, const std::string& prefix,
                       const std::vector<Lab>& labs) {
  const Entries entries = entries_below(paths, prefix);
  if (holds_lms_entry(entries)) return false;
  const bool may_be_loose = count_owned(entries) < 2;
  for (const auto& entry : paths) {
    if (!entry.first.starts_with(prefix)) continue;
    const std::string below = entry.first.substr(prefix.size());
    const fs::path path = below.starts_with("labs/") ? below.substr(below.find('/') + 1) : below;
    for (const Lab& lab : labs) {
      const auto fits = [&](const Step& step) {
        return fit_of(path, step.file_name()) == Fit::exact;
      };
      if ((path.has_parent_path() ? is_folder_of_lab(path.parent_path(), lab.id) : may_be_loose) &&
          std::ranges::any_of(lab.steps, fits)) {
        return true;
      }
    }
  }
  return false;
}

/// How many of the entries at `prefix` hold a CUDA file or an archive.
std::size_t count_with_work(const Entries& paths, const std::string& prefix) {
  Entries work = paths;
  std::erase_if(work, [](const auto& entry) {
    return !lower_case(entry.first).ends_with(".cu") &&
           without_archive_ending(entry.first) == entry.first;
  });
  return count_owned(entries_below(work, prefix));
}

/// The folders that wrap the whole class, as when "submissions/" itself was zipped.
std::string wrapping_of(const Entries& paths, const std::vector<Lab>& labs) {
  for (std::string prefix;;) {
    const Entries entries = entries_below(paths, prefix);
    if (holds_lms_entry(entries)) return prefix;
    if (is_one_submission(paths, prefix, labs)) return "";
    if (count_with_work(paths, prefix) >= 2) return prefix;
    const auto folder = std::ranges::find(entries, true, &Entries::value_type::second);
    if (count_owned(entries) != 1 || folder == entries.end()) return "";
    prefix += folder->first + '/';
  }
}

}  // namespace

Intake read_submissions(const fs::path& folder_or_archive, const Course& course,
                        const std::vector<Lab>& labs, const IntakeOptions& options) {
  const fs::path whole = fs::weakly_canonical(fs::absolute(folder_or_archive));
  const std::string skipped_prefix =
      options.skipped.empty()
          ? "/"
          : (fs::weakly_canonical(options.skipped).lexically_relative(whole) / "").string();
  const auto walk = [&](const MemberVisitor& visit) {
    try {
      Allowance allowance = one_class;
      for_each_member(whole, allowance, [&](const Member& member) {
        if (!(member.path + '/').starts_with(skipped_prefix)) visit(member);
      });
    } catch (const std::exception& error) {
      throw std::runtime_error(
          fmt::format("cannot read {}: {}", folder_or_archive.string(), error.what()));
    }
  };

  Entries paths;
  walk([&](const Member& member) { paths[member.path] = member.is_folder; });
  if (!options.is_by_student && is_one_submission(paths, "", labs)) {
    const std::string name = whole.filename();
    Student student = owner_of(name, fs::is_directory(whole)).value_or(Owner{{name}}).student;
    student.name = safe_name(student.name);
    StepFinder finder(course, labs);
    walk([&](const Member& member) { finder.offer(member); });
    student.submission = finder.finish();
    return {{student}, {}};
  }

  const std::string wrapping = options.is_by_student ? "" : wrapping_of(paths, labs);
  Intake intake;
  std::map<std::string, Student> students;
  std::map<std::string, StepFinder> finders;
  walk([&](const Member& member) {
    if (wrapping.starts_with(member.path + '/')) return;
    const std::string path =
        member.path.substr(member.path.starts_with(wrapping) ? wrapping.size() : 0);
    const std::size_t slash = path.find('/');
    const auto owner = owner_of(path.substr(0, slash), member.is_folder || slash != path.npos);
    if (!owner) return intake.ignored.push_back(safe_name(path));
    const std::string name = safe_name(owner->student.name);
    students.try_emplace(name, owner->student).first->second.late |= owner->student.late;
    Member own = member;
    own.path = slash == path.npos ? owner->file : path.substr(slash + 1);
    finders.try_emplace(name, course, labs).first->second.offer(own);
  });
  for (auto& [name, student] : students) {
    student.name = name;
    student.submission = finders.at(name).finish();
    intake.students.push_back(std::move(student));
  }
  return intake;
}

}  // namespace gpulab
