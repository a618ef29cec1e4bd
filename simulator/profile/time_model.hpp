// How long a launch or a copy would take on the real device.
#pragma once

#include <cstdint>
#include <string_view>

#include "simulator/profile/profiler.hpp"

namespace gpulab::sim {

struct KernelTime {
  double microseconds = 0;
  std::string_view limited_by;
  double occupancy = 0;
};

/// `blocks_per_multiprocessor` is how many fit; see resident_blocks.
KernelTime kernel_time(const DeviceSpec& spec, const Launch& launch, const LaunchResult& result,
                       const Profile& profile, int blocks_per_multiprocessor);

// These are in microseconds.
double bus_time(const DeviceSpec& spec, std::uint64_t bytes, bool to_device, bool is_pinned);
double dram_time(const DeviceSpec& spec, std::uint64_t bytes);
/// What a memset or a copy within the device takes, however small.
inline double operation_time(const DeviceSpec& spec) { return spec.kernel_us + spec.launch_gap_us; }

}  // namespace gpulab::sim
