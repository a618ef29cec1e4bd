// The headers that a step in lab.yaml forbids.
#pragma once

#include <vector>

#include "autograder/course/course.hpp"

namespace gpulab {

class Entry;

/// Throws "FILE:LINE: cause".
std::vector<HeaderBan> read_header_bans(const Entry& entry);

}  // namespace gpulab
