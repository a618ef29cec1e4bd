// Tells whether a step is still graded as it was when a verdict was stored.
#pragma once

#include <string>

#include "autograder/course/course.hpp"

namespace gpulab {

/// Of the settings that decide its grade. Class folders hold it, so it must stay the same for a
/// step that uses no newer setting.
std::string digest_of_step(const Step& step);

}  // namespace gpulab
