// How long a launch or a copy would take on the real device. docs/time-model.md explains it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "simulator/engine/launch.hpp"
#include "simulator/profile/block_sample.hpp"
#include "simulator/profile/machine_code.hpp"
#include "simulator/profile/profile.hpp"

namespace gpulab::sim {

struct KernelTime {
  double microseconds = 0;
  std::string_view limited_by;
  double machine_instructions = 0;
  std::vector<double> site_shares;  ///< Of the warps' time.
};

/// `blocks_per_multiprocessor` is how many fit; see resident_blocks.
KernelTime kernel_time(const DeviceSpec& spec, const Launch& launch, const MachineCode& code,
                       const Profile& profile, const BlockSample& sample,
                       int blocks_per_multiprocessor);

// These are in microseconds.
double bus_time(const DeviceSpec& spec, std::uint64_t bytes, bool to_device, bool is_pinned);
double dram_time(const DeviceSpec& spec, std::uint64_t bytes);
/// What a memset or a copy within the device takes, however small.
inline double operation_time(const DeviceSpec& spec) { return spec.kernel_us + spec.launch_gap_us; }

}  // namespace gpulab::sim
