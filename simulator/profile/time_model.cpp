#include "simulator/profile/time_model.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <vector>

namespace gpulab::sim {
namespace {

constexpr double per_thousand = 1e-3;

struct Demand {
  std::string_view resource;
  double microseconds;

  bool operator<(const Demand& other) const { return microseconds < other.microseconds; }
};

double real(std::uint64_t count) { return static_cast<double>(count); }

/// The mean wait for an access. Misses that are issued together overlap, so the path through a
/// basic block counts each only as far as something depends on it.
double memory_latency(const DeviceSpec& spec, const RequestDepth& depth) {
  if (depth.requests == 0) return 0;
  return spec.l1_latency + (real(depth.to_l2) * (spec.l2_latency - spec.l1_latency) +
                            real(depth.to_dram) * (spec.dram_latency - spec.l2_latency)) /
                               real(depth.requests);
}

/// The cycles that one warp needs for a basic block when it has the multiprocessor to itself.
double solo_cycles(const DeviceSpec& spec, const Kernel& kernel, const BasicBlock& block,
                   const Profile& profile) {
  std::unordered_map<Operand, double> ready_at;
  double last_store = 0;
  double finish = 0;
  double issued = 0;
  for (std::uint32_t i = block.begin; i < block.end; ++i) {
    const Instruction& instruction = kernel.instructions[i];
    const WorkCost& cost = spec.cost(instruction.work);
    double start = 0;
    for (const Operand source : instruction.reads()) start = std::max(start, ready_at[source]);
    if (instruction.op == Op::barrier || instruction.op == Op::fence) start = finish;
    double latency = cost.latency;
    if (instruction.accesses_memory()) {
      // A load cannot pass a store that may be to the same address.
      const bool is_ordered = instruction.space != Space::shared && !instruction.is_read_only;
      if (is_ordered) start = std::max(start, last_store);
      if (is_ordered && instruction.writes_memory()) last_store = start;
      if (instruction.result_is_used) latency += memory_latency(spec, profile.depths[i]);
    }
    for (const Operand result : instruction.writes()) ready_at[result] = start + latency;
    finish = std::max(finish, start + latency);
    issued += cost.instructions;
  }
  const bool branches = block.ending == BasicBlock::End::branch;
  return std::max(finish, issued) + (branches ? spec.cost(Work::branch).latency : 0);
}

/// Instructions for each pipe, and warps' solo cycles, over the whole launch.
struct Workload {
  std::array<double, pipe_count> instructions{};
  double solo_cycles = 0;

  double& on(Pipe pipe) { return instructions[static_cast<int>(pipe)]; }
};

Workload workload_of(const DeviceSpec& spec, const Kernel& kernel, const LaunchResult& result,
                     const Profile& profile) {
  Workload load;
  for (std::size_t b = 0; b < kernel.blocks.size(); ++b) {
    const BasicBlock& block = kernel.blocks[b];
    const double times = real(result.counts[b].warps);
    if (times == 0) continue;
    const auto add = [&](Work work) {
      const WorkCost& cost = spec.cost(work);
      load.on(Pipe::issue) += times * cost.instructions;
      load.on(cost.pipe) += times * cost.on_pipe;
    };
    for (std::uint32_t i = block.begin; i < block.end; ++i) add(kernel.instructions[i].work);
    if (block.ending == BasicBlock::End::branch || block.ending == BasicBlock::End::exit) {
      add(Work::branch);
    }
    load.solo_cycles += times * solo_cycles(spec, kernel, block, profile);
  }
  load.on(Pipe::issue) -= real(profile.merged_loads);
  load.on(Pipe::memory) += profile.memory_pipe_cycles;
  return load;
}

}  // namespace

KernelTime kernel_time(const DeviceSpec& spec, const Launch& launch, const LaunchResult& result,
                       const Profile& profile, int blocks_per_multiprocessor) {
  Workload load = workload_of(spec, launch.kernel, result, profile);
  const double blocks = real(launch.grid.volume());
  const double multiprocessors = spec.limits.multiprocessors;
  const double cycle = 1.0 / spec.limits.clock_mhz;

  // The busiest multiprocessor has its whole number of blocks, or else the longest block.
  const double blocks_each = std::ceil(blocks / multiprocessors);
  const double longest_share =
      real(result.longest_block_instructions) / std::max(real(result.instructions), 1.0);
  const double share = std::max(blocks_each / blocks, longest_share);
  const auto pipe_time = [&](Pipe pipe) {
    return load.on(pipe) * share / spec.pipes[static_cast<int>(pipe)] * cycle;
  };
  const double waves = std::ceil(blocks_each / blocks_per_multiprocessor);
  const double latency =
      load.solo_cycles / launch.warps() * std::max(waves / blocks, longest_share) +
      waves * spec.block_start_latency;

  // All the pipes are fed by one issue stage, so only the busiest of them counts.
  const Demand arithmetic = std::max(
      {Demand{"instruction issue", pipe_time(Pipe::issue)},
       Demand{"integer arithmetic", std::max(pipe_time(Pipe::integer), pipe_time(Pipe::multiply))},
       Demand{"fp32 arithmetic", pipe_time(Pipe::fp32)},
       Demand{"fp64 arithmetic", pipe_time(Pipe::fp64)},
       Demand{"special functions and conversions", pipe_time(Pipe::special)}});
  const std::array demands = {
      arithmetic,
      Demand{"L1 and shared memory", pipe_time(Pipe::memory)},
      Demand{"the constant cache", profile.constant_cycles * share * cycle},
      Demand{"L2 bandwidth", (real(profile.l2_read_sectors) * spec.l2_read_ns +
                              real(profile.l2_written_lines) * spec.l2_write_ns) *
                                 per_thousand},
      Demand{"DRAM bandwidth", dram_time(spec, profile.counters.dram_bytes)},
      Demand{"atomics that queue in L2",
             (profile.busiest_atomic_ns + profile.atomic_ns / spec.atomic_slices) * per_thousand},
      Demand{"starting blocks", blocks * spec.block_start_ns * per_thousand},
      Demand{"latency, with too few warps to hide it", latency * cycle}};

  double combined = 0;
  for (const Demand& demand : demands) combined += std::pow(demand.microseconds, spec.overlap);
  const Demand busiest = *std::max_element(demands.begin(), demands.end());

  KernelTime time;
  time.microseconds = spec.kernel_us + std::pow(combined, 1 / spec.overlap);
  time.limited_by =
      busiest.microseconds < spec.kernel_us ? "the cost of a launch" : busiest.resource;
  time.occupancy = std::min<double>(blocks_per_multiprocessor, blocks / multiprocessors) *
                   launch.warps() / spec.limits.warps_per_multiprocessor;
  return time;
}

double bus_time(const DeviceSpec& spec, std::uint64_t bytes, bool to_device, bool is_pinned) {
  const double pinned = to_device ? spec.pinned_to_device_gb_per_s : spec.pinned_to_host_gb_per_s;
  const double pageable =
      to_device ? spec.pageable_to_device_gb_per_s : spec.pageable_to_host_gb_per_s;
  return real(bytes) / (is_pinned ? pinned : pageable) * per_thousand;
}

double dram_time(const DeviceSpec& spec, std::uint64_t bytes) {
  return real(bytes) / spec.dram_gb_per_s * per_thousand;
}

}  // namespace gpulab::sim
