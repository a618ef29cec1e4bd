// Says what limits a launch, and at which lines.
#pragma once

#include <span>
#include <string>

#include "simulator/launch_record.hpp"

namespace gpulab {

/// For each kernel's slowest launch: its limit, lines, occupancy, roofline and counters.
std::string profile_text(std::span<const sim::LaunchRecord> launches);

/// The same without counters, for the kernel that takes longest in all and its costliest lines.
std::string bottleneck_text(std::span<const sim::LaunchRecord> launches);

}  // namespace gpulab
