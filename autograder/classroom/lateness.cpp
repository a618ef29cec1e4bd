#include "autograder/classroom/lateness.hpp"

#include <algorithm>

namespace gpulab {

Lateness lateness_of(const ClassPolicy& policy, const Overrides& overrides, const Student& student,
                     std::size_t attempt, int slip_days_left) {
  Lateness lateness;
  if (attempt > 0) {
    lateness.late = student.attempts[attempt - 1].late;
    lateness.time = student.attempts[attempt - 1].time;
    // Without an LMS or a date there is nothing to be late for.
    if (student.lms.empty() && !policy.due) lateness.late = lateness.late.value_or(false);
  }
  if (student.replacement && student.replacement->late == true) lateness.late = true;

  if (policy.due && lateness.time) {
    const Override* const extension = overrides.find(student, Override::Kind::extension);
    lateness.days = policy.late.value_or(LatePolicy{})
                        .days_late(*lateness.time, extension ? *extension->due : *policy.due);
    lateness.is_disputed = lateness.late == false && lateness.days > 0 && extension == nullptr;
  }
  if (const Override* const days = overrides.find(student, Override::Kind::days_late)) {
    lateness.days = static_cast<int>(days->value);
    lateness.is_disputed = false;
  }
  if (lateness.days) lateness.late = *lateness.days > 0;
  if (const Override* const late = overrides.find(student, Override::Kind::late)) {
    lateness.late = late->value != 0;
    lateness.is_disputed = false;
    if (lateness.days == 0) lateness.days.reset();
  }
  if (lateness.late == false) lateness.days = 0;

  if (!policy.late) lateness.days.reset();
  lateness.slip_days = std::min(lateness.days.value_or(0), slip_days_left);
  return lateness;
}

}  // namespace gpulab
