// A device file: the limits and speeds of one GPU. h100.yaml explains the fields.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "simulator/ptx/kernel.hpp"

namespace gpulab::sim {

enum class Pipe : std::uint8_t { issue, integer, multiply, fp32, fp64, special, memory };
inline constexpr std::size_t pipe_count = static_cast<std::size_t>(Pipe::memory) + 1;

struct WorkCost {
  double instructions = 0;
  Pipe pipe = Pipe::issue;
  double on_pipe = 0;
  double latency = 0;
};

/// What a program can ask about its device. It crosses to the program's process as it is.
struct DeviceLimits {
  int multiprocessors = 0;
  int clock_mhz = 0;
  int memory_clock_mhz = 0;
  int memory_bus_bits = 0;
  int l2_bytes = 0;
  int warps_per_multiprocessor = 0;
  int blocks_per_multiprocessor = 0;
  int registers_per_multiprocessor = 0;
  int shared_per_multiprocessor = 0;
  int shared_reserved_per_block = 0;
  int shared_per_block = 0;
  int shared_per_block_opt_in = 0;

  // The same on every GPU that nvcc 12 and 13 support.
  static constexpr int threads_per_block = 1024;
  static constexpr std::array<int, 3> block_size = {1024, 1024, 64};
  static constexpr std::array<int, 3> grid_size = {0x7FFFFFFF, 65535, 65535};
};

struct DeviceSpec {
  std::string name;
  std::string product;
  DeviceLimits limits;
  int l1_lines = 0;
  int l2_lines = 0;
  std::array<double, pipe_count> pipes{};
  std::array<WorkCost, work_kinds> work{};

  double l1_latency = 0;
  double l2_latency = 0;
  double dram_latency = 0;
  double block_start_latency = 0;
  double constant_cycles = 0;
  double shared_atomic_cycles = 0;
  double emulated_atomic_factor = 0;

  double dram_gb_per_s = 0;
  double l2_read_ns = 0;
  double l2_write_ns = 0;
  double atomic_ns = 0;
  double atomic_request_ns = 0;
  int atomic_slice_bytes = 0;
  int atomic_slices = 0;
  double block_start_ns = 0;

  double overlap = 0;
  double kernel_us = 0;
  double launch_gap_us = 0;
  double copy_us = 0;
  double pageable_to_device_gb_per_s = 0;
  double pageable_to_host_gb_per_s = 0;
  double pinned_to_device_gb_per_s = 0;
  double pinned_to_host_gb_per_s = 0;

  [[nodiscard]] const WorkCost& cost(Work kind) const { return work[static_cast<int>(kind)]; }
};

const DeviceSpec& default_device_spec();

/// How many such blocks one multiprocessor holds; 0 if not even one fits.
int resident_blocks(const DeviceLimits& limits, int threads, int registers, std::uint64_t shared);

}  // namespace gpulab::sim
