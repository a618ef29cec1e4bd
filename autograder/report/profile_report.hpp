// Says what limits a launch, and at which lines.
#pragma once

#include <span>
#include <string>

#include "simulator/launch_record.hpp"

namespace gpulab {

/// Each launch's limit, lines, occupancy, roofline and counters. Repeats are counted, not printed.
std::string profile_text(std::span<const sim::LaunchRecord> launches);

/// The same without counters, for the kernel that takes longest in all and its costliest lines.
std::string bottleneck_text(std::span<const sim::LaunchRecord> launches);

}  // namespace gpulab
