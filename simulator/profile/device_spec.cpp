#include "simulator/profile/device_spec.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <string_view>

#include "simulator/default_device_file.hpp"

namespace gpulab::sim {
namespace {

constexpr std::array<std::string_view, pipe_count> pipe_names = {
    "issue", "integer", "multiply", "fp32", "fp64", "special", "memory"};
constexpr std::array<const char*, work_kinds> work_names = {
    "none",    "integer",     "integer64",  "multiply", "multiply64",  "divide",    "divide64",
    "fp32",    "fp32_divide", "fp32_root",  "fp64",     "fp64_divide", "fp64_root", "special",
    "convert", "memory",      "collective", "barrier",  "fence",       "branch"};

template <class T>
void read(const YAML::Node& from, const char* key, T& value) {
  value = from[key].as<T>();
}

DeviceLimits read_limits(const YAML::Node& file) {
  DeviceLimits limits;
  read(file, "multiprocessors", limits.multiprocessors);
  read(file, "clock_mhz", limits.clock_mhz);
  read(file, "memory_clock_mhz", limits.memory_clock_mhz);
  read(file, "memory_bus_bits", limits.memory_bus_bits);
  read(file, "l2_bytes", limits.l2_bytes);
  read(file, "warps_per_multiprocessor", limits.warps_per_multiprocessor);
  read(file, "blocks_per_multiprocessor", limits.blocks_per_multiprocessor);
  read(file, "registers_per_multiprocessor", limits.registers_per_multiprocessor);
  read(file, "shared_per_multiprocessor", limits.shared_per_multiprocessor);
  read(file, "shared_reserved_per_block", limits.shared_reserved_per_block);
  read(file, "shared_per_block", limits.shared_per_block);
  read(file, "shared_per_block_opt_in", limits.shared_per_block_opt_in);
  return limits;
}

WorkCost read_cost(const YAML::Node& entry) {
  WorkCost cost;
  read(entry, "instructions", cost.instructions);
  read(entry, "on_pipe", cost.on_pipe);
  read(entry, "latency", cost.latency);
  const auto* pipe = std::ranges::find(pipe_names, entry["pipe"].as<std::string>());
  if (pipe == pipe_names.end()) throw YAML::Exception(entry.Mark(), "unknown pipe");
  cost.pipe = static_cast<Pipe>(pipe - pipe_names.begin());
  return cost;
}

DeviceSpec read_spec(const YAML::Node& file) {
  DeviceSpec spec;
  spec.limits = read_limits(file);
  for (std::size_t i = 0; i < pipe_count; ++i)
    read(file["pipes"], pipe_names[i].data(), spec.pipes[i]);
  for (std::size_t i = 1; i < work_kinds; ++i)
    spec.work[i] = read_cost(file["work"][work_names[i]]);
  read(file, "name", spec.name);
  read(file, "product", spec.product);
  read(file, "l1_lines", spec.l1_lines);
  read(file, "l2_lines", spec.l2_lines);
  read(file, "l1_latency", spec.l1_latency);
  read(file, "l2_latency", spec.l2_latency);
  read(file, "dram_latency", spec.dram_latency);
  read(file, "block_start_latency", spec.block_start_latency);
  read(file, "constant_cycles", spec.constant_cycles);
  read(file, "shared_atomic_cycles", spec.shared_atomic_cycles);
  read(file, "emulated_atomic_factor", spec.emulated_atomic_factor);
  read(file, "dram_gb_per_s", spec.dram_gb_per_s);
  read(file, "l2_read_ns", spec.l2_read_ns);
  read(file, "l2_write_ns", spec.l2_write_ns);
  read(file, "atomic_ns", spec.atomic_ns);
  read(file, "atomic_request_ns", spec.atomic_request_ns);
  read(file, "atomic_slice_bytes", spec.atomic_slice_bytes);
  read(file, "atomic_slices", spec.atomic_slices);
  read(file, "block_start_ns", spec.block_start_ns);
  read(file, "overlap", spec.overlap);
  read(file, "kernel_us", spec.kernel_us);
  read(file, "launch_gap_us", spec.launch_gap_us);
  read(file, "copy_us", spec.copy_us);
  read(file, "pageable_to_device_gb_per_s", spec.pageable_to_device_gb_per_s);
  read(file, "pageable_to_host_gb_per_s", spec.pageable_to_host_gb_per_s);
  read(file, "pinned_to_device_gb_per_s", spec.pinned_to_device_gb_per_s);
  read(file, "pinned_to_host_gb_per_s", spec.pinned_to_host_gb_per_s);
  return spec;
}

std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace

const DeviceSpec& default_device_spec() {
  static const DeviceSpec spec = read_spec(YAML::Load(default_device_file));
  return spec;
}

int resident_blocks(const DeviceLimits& limits, int threads, int registers, std::uint64_t shared) {
  // Each of the four schedulers hands out its quarter of the registers, eight to a thread at a
  // time.
  constexpr int schedulers = 4;
  const int warps = (threads + warp_size - 1) / warp_size;
  const int warp_registers = static_cast<int>(round_up(std::max(registers, 1), 8)) * warp_size;
  const int warps_that_fit =
      limits.registers_per_multiprocessor / schedulers / warp_registers * schedulers;
  const auto by_shared =
      limits.shared_per_multiprocessor / round_up(shared + limits.shared_reserved_per_block, 128);
  return std::min({limits.blocks_per_multiprocessor, limits.warps_per_multiprocessor / warps,
                   warps_that_fit / warps, static_cast<int>(by_shared)});
}

}  // namespace gpulab::sim
