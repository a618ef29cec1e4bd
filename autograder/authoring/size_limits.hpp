// The sizes that a lab's steps.hpp promises to students.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "autograder/course/course.hpp"

namespace gpulab {

std::uint64_t largest_parameter(const Case& which);

/// The largest size after "at most", "up to" or "from 0 to" in the comment above the function's
/// declaration, or else in the comment at the top of the header. It is written as 2^23 or
/// 8,388,608.
std::optional<std::uint64_t> stated_limit(std::string_view header, const std::string& function);

}  // namespace gpulab
