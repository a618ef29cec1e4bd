// Moves a warp's values between its registers and memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "simulator/engine/access_pattern.hpp"

namespace gpulab::sim {

inline constexpr std::size_t widest_access = 16;

/// Room for the bytes that each lane accesses, one lane's after another's.
struct alignas(32) PackedLanes {
  std::array<std::byte, warp_size * widest_access> bytes;
};

/// Reads `elements` values at `base` plus each active lane's offset into as many registers.
void gather(const std::array<void*, 4>& into, const std::byte* base, const AccessPattern& pattern,
            Type type, int elements);

/// Lays registers out as lanes store them. The result is in `room`, unless it is the one register.
const std::byte* pack(const std::array<const void*, 4>& values, Type type, int elements,
                      PackedLanes& room);

/// Writes each active lane's `size` packed bytes at `base` plus its offset, lowest lane first.
void scatter(std::byte* base, const AccessPattern& pattern, const std::byte* packed,
             std::uint32_t size);

}  // namespace gpulab::sim
