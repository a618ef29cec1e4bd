// How a warp's addresses lie relative to one another. An instruction nearly always repeats its
// pattern at another base, so one vector comparison lets all analysis of it be reused.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simulator/engine/lanes.hpp"

namespace gpulab::sim {

struct alignas(32) AccessPattern {
  static constexpr std::uint32_t irregular = ~0U;

  PerLane<std::uint32_t> offsets{};  ///< From the lowest address; 0 for an inactive lane.
  LaneMask lanes = 0;
  std::uint32_t span = 0;            ///< The largest offset.
  std::uint32_t offset_bits = 0;     ///< All offsets, or-ed: it shows their alignment.
  std::uint32_t stride = irregular;  ///< From lane to lane, if all agree on one.
  /// The same, within every eight lanes, when it is 0 or 4.
  std::uint32_t octet_stride = irregular;
  std::uint64_t version = 0;  ///< Changes whenever the pattern does.
};

/// Makes `pattern` describe the addresses of `lanes`, and gives the lowest of them. False if they
/// are more than 32 bits apart.
bool fit_pattern(AccessPattern& pattern, const void* addresses, bool wide, LaneMask lanes,
                 std::uint64_t& lowest);

/// Reads 4 or 8 bytes at `base` plus each lane's offset into a register, which is aligned.
void gather(void* into, const std::byte* base, const AccessPattern& pattern, bool wide);

}  // namespace gpulab::sim
