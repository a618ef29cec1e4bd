// What course.yaml chooses among the labs and changes in them: its keys `labs` and `steps`.
#pragma once

#include "autograder/course/course.hpp"

namespace gpulab {

class Entry;

/// Moves the labs that `top` does not choose from `lab_ids` to `other_lab_ids`.
void choose_labs(Course& course, const Entry& top);

/// Gives the lab's steps the points and thresholds that course.yaml has for them.
void apply_step_changes(const Course& course, Lab& lab);

/// The text of a course.yaml that says nothing of other labs than these, and has no comments.
std::string course_file_for(const Course& course, const std::vector<Lab>& labs);

}  // namespace gpulab
