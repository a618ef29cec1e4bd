// What one launch did and what it cost, in all and for each source line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "simulator/counters.hpp"
#include "simulator/finding.hpp"

namespace gpulab::sim {

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  [[nodiscard]] std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
};

struct LineCost {
  Location location;
  double time_share = 0;  ///< Modelled. A wait for a value counts at the line that makes it.
  std::uint64_t warp_instructions = 0;
  std::uint64_t thread_instructions = 0;
  AccessTotals loads;
  AccessTotals most_scattered_load;  ///< The one that wastes most sectors.
  AccessTotals stores;
  AccessTotals atomics;
  std::uint64_t hottest_updates = 0;  ///< The most atomic updates that one global sector got.
};

/// A launch's place under the device's two ceilings. Times are modelled.
struct Roofline {
  bool is_fp64 = false;     ///< Whichever precision takes longer.
  std::uint64_t flops = 0;  ///< A fused multiply-add is two.
  double peak_gflops = 0;
  double peak_gb_per_s = 0;
};

struct LaunchRecord {
  std::string kernel;  ///< Demangled, without its parameter list.
  Dim3 grid;
  Dim3 block;
  Counters counters;
  double time_us = 0;      ///< Modelled.
  std::string limited_by;  ///< The busiest resource, such as "DRAM bandwidth", or else a latency.
  double occupancy = 0;    ///< Resident warps as a share of a multiprocessor's most.
  std::string occupancy_limited_by;        ///< "40 registers a thread"; empty when it is full.
  std::uint64_t machine_instructions = 0;  ///< Modelled: what the assembler makes of the PTX.
  int registers = 0;
  int spilled_bytes = 0;
  Roofline roofline;
  /// In source order. Of an activity's launches of one kernel, only the slowest keeps them.
  std::vector<LineCost> lines;
};

}  // namespace gpulab::sim
