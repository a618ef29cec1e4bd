// Counts what a launch asks of the memory system.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "simulator/counters.hpp"
#include "simulator/engine/launch.hpp"
#include "simulator/profile/caches.hpp"
#include "simulator/profile/device_spec.hpp"
#include "simulator/profile/load_merging.hpp"

namespace gpulab::sim {

/// How often one instruction's requests had to go how far.
struct RequestDepth {
  std::uint64_t requests = 0;
  std::uint64_t to_l2 = 0;
  std::uint64_t to_dram = 0;
};

struct Profile {
  Counters counters;
  // What the time model needs beyond the counters.
  double memory_pipe_cycles = 0;
  double constant_cycles = 0;
  std::uint64_t merged_loads = 0;
  std::uint64_t l2_read_sectors = 0;
  std::uint64_t l2_written_lines = 0;
  double atomic_ns = 0;
  double busiest_atomic_ns = 0;      ///< At any one slice of L2.
  std::vector<RequestDepth> depths;  ///< By instruction.
};

class Profiler : public LaunchObserver {
 public:
  Profiler(const Launch& launch, const DeviceSpec& spec, L2Cache& l2);
  ~Profiler() override;
  BlockObserver& add_block_observer() override;

  [[nodiscard]] Profile finish(const LaunchResult& result) const;

 private:
  class BlockProfiler;

  const Launch& launch_;
  const DeviceSpec& spec_;
  L2Cache& l2_;
  std::vector<MergedLoad> merged_;
  DramTraffic dram_;
  std::unordered_map<std::uint64_t, double> atomic_ns_by_slice_;
  std::vector<std::unique_ptr<BlockProfiler>> blocks_;
};

}  // namespace gpulab::sim
