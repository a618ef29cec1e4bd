// Adds a download to the students that a class has so far.
#pragma once

#include <string>
#include <vector>

#include "autograder/classroom/student.hpp"

namespace gpulab {

/// Why the download is of another assignment. Empty if it is not.
std::string sign_of_another_assignment(const std::vector<Student>& arrivals,
                                       const std::vector<Student>& known, const Course& course,
                                       const std::vector<Lab>& labs);

/// Returns what the instructor should know about it.
std::vector<std::string> add_arrivals(std::vector<Student>& known,
                                      const std::vector<Student>& arrivals,
                                      const std::vector<Person>& people);

}  // namespace gpulab
