#include "autograder/classroom/student.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace gpulab {

std::string Student::plain_name() const {
  const bool has_id = !lms_id.empty() && name.ends_with('_' + lms_id);
  return name.substr(0, name.size() - (has_id ? lms_id.size() + 1 : 0));
}

bool Student::is_group() const {
  return !members.empty() && is_same_name(members.front().group, plain_name());
}

std::vector<const Student*> students_named(const std::vector<Student>& students,
                                           const std::string& request) {
  using Test = std::function<bool(const Student&)>;
  const std::string folded = folded_name(request);
  const Test exactly = [&](const Student& student) { return student.name == request; };
  const Test by_name = [&](const Student& student) {
    return folded_name(student.name) == folded || folded_name(student.plain_name()) == folded ||
           (student.lms_id == request && !student.is_group());
  };
  const Test by_member = [&](const Student& student) {
    return std::ranges::any_of(student.members, [&](const Person& member) {
      return member.answers_to(request) || is_same_name(member.name + '_' + member.lms_id, request);
    });
  };
  std::vector<const Student*> found;
  for (const Test* const fits : {&exactly, &by_name, &by_member}) {
    for (const Student& student : students) {
      if ((*fits)(student)) found.push_back(&student);
    }
    if (!found.empty()) break;
  }
  return found;
}

const Student& student_named(const std::vector<Student>& students, const std::string& request) {
  const std::vector<const Student*> found = students_named(students, request);
  if (found.size() == 1) return *found.front();
  throw std::runtime_error(
      found.empty() ? fmt::format("there is no student '{}' in this class", request)
                    : fmt::format("'{}' may be {} or {}", request, found[0]->name, found[1]->name));
}

Student& student_named(std::vector<Student>& students, const std::string& request) {
  return students[&student_named(std::as_const(students), request) - students.data()];
}

}  // namespace gpulab
