// Who made an access, where and when, in one word.
#pragma once

#include <cstdint>

#include "simulator/engine/observer.hpp"

namespace gpulab::sim {

using Epoch = std::uint32_t;

/// The epoch is highest, so that stamps compare as their epochs do. The thread is lowest, so that
/// the stamps of a warp's lanes are consecutive numbers. All zeros is no access.
struct Stamp {
  static constexpr std::uint64_t thread_bits = 0x3FF;
  static constexpr std::uint64_t kind_bits = 0xC00;
  static constexpr std::uint64_t epoch_bits = ~std::uint64_t{0} << 32;
  /// Stamps that agree in these are of one thread of one block.
  static constexpr std::uint64_t author_bits = epoch_bits | thread_bits;

  static Stamp of(Epoch epoch, std::uint32_t instruction, AccessKind kind, std::uint32_t thread) {
    return {std::uint64_t{epoch} << 32 | instruction << 12 | static_cast<unsigned>(kind) << 10 |
            thread};
  }

  [[nodiscard]] Epoch epoch() const { return bits >> 32; }
  [[nodiscard]] std::uint32_t instruction() const { return static_cast<std::uint32_t>(bits) >> 12; }
  [[nodiscard]] AccessKind kind() const { return static_cast<AccessKind>(bits >> 10 & 3); }
  [[nodiscard]] std::uint32_t thread() const { return bits & thread_bits; }
  /// Whether the instruction and the kind are the same.
  [[nodiscard]] bool is_like(Stamp other) const {
    return ((bits ^ other.bits) & ~author_bits) == 0;
  }

  std::uint64_t bits = 0;
};

/// What a place remembers: its last store, and two of the loads and atomics since.
struct Cell {
  Stamp store;
  Stamp first;
  Stamp second;  ///< Blank while `first` is.
};

}  // namespace gpulab::sim
