#include "autograder/classroom/class_lists.hpp"

#include <algorithm>

#include "autograder/classroom/roster.hpp"

namespace gpulab {
namespace {

constexpr std::size_t largest_list = std::size_t{64} << 20;

}  // namespace

std::optional<ClassLists::List> ClassLists::open(const std::string& given,
                                                 const std::vector<fs::path>& copies) {
  if (!given.empty()) return List{shown_path(given), read_file(given, largest_list), copies};
  if (!fs::exists(copies.front())) return std::nullopt;
  return List{shown_path(copies.front()), read_file(copies.front()), {}};
}

ClassLists::ClassLists(const Classroom& room, const ListFiles& given,
                       const std::optional<Term>& term)
    : room_(room),
      term_(term),
      export_(open(given.gradebook, {room.folder.exported_gradebook()})),
      roster_(open(given.roster, term ? std::vector{room.folder.roster(), term->roster()}
                                      : std::vector{room.folder.roster()})),
      times_(open(given.times, {room.folder.times()})) {
  if (!given.gradebook.empty() &&
      fs::weakly_canonical(given.gradebook) == room.folder.filled_gradebook()) {
    throw std::runtime_error(given.gradebook +
                             " is where the filled gradebook goes: move it first");
  }
  if (export_) {
    gradebook_.emplace(export_->bytes, export_->name, room.settings.gradebook_column);
    if (room.settings.scale_to_gradebook && !gradebook_->most_points()) {
      throw std::runtime_error(export_->name + " gives no maximum to scale the scores to");
    }
  }
  if (roster_) listed_ = people_in(read_table(roster_->bytes, roster_->name), roster_->name);
  if (!roster_ && term && fs::exists(term->roster())) {
    const std::string name = shown_path(term->roster());
    listed_ = people_in(read_table(read_file(term->roster()), name), name);
    // They may have been another assignment's.
    for (Person& person : listed_) person.group.clear();
  }
}

void ClassLists::store() const {
  if (term_) term_->create();
  for (const std::optional<List>* const list : {&export_, &roster_, &times_}) {
    if (!*list) continue;
    for (const fs::path& copy : (*list)->copies) update_file(copy, (*list)->bytes);
  }
}

std::vector<Person> ClassLists::people(const std::vector<Student>& students) const {
  std::vector<Person> all = gradebook_ ? gradebook_->people(students) : std::vector<Person>();
  merge_roster(all, listed_);
  return all;
}

std::vector<Student> ClassLists::complete(const std::vector<Student>& students,
                                          std::vector<std::string>& notes) const {
  std::vector<Student> all = room_.complete(students, people(students));
  for (Student& student : all) {
    if (gradebook_) date_last_attempt(student, gradebook_->status_of(student));
  }
  if (times_) {
    std::ranges::copy(date_attempts(all, times_->bytes, times_->name, room_.policy.time_zone),
                      std::back_inserter(notes));
  }
  return all;
}

}  // namespace gpulab
