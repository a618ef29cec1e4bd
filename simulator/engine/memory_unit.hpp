// Loads and stores in every state space, with their bounds and alignment.
#pragma once

#include <cstring>
#include <vector>

#include "simulator/engine/block_state.hpp"

namespace gpulab::sim {

/// A value of `type` as a register holds it.
inline std::uint64_t read_value(const std::byte* bytes, Type type) {
  const auto read = [bytes]<class T>(T value) {
    std::memcpy(&value, bytes, sizeof value);
    return value;
  };
  if (type.size == 4) return read(std::uint32_t{});
  if (type.size == 8) return read(std::uint64_t{});
  if (type.size == 2) {
    return type.is_signed() ? static_cast<std::uint32_t>(read(std::int16_t{}))
                            : read(std::uint16_t{});
  }
  return type.is_signed() ? static_cast<std::uint32_t>(read(std::int8_t{})) : read(std::uint8_t{});
}

class MemoryUnit {
 public:
  explicit MemoryUnit(BlockState& block)
      : block_(block), patterns_(block.launch.kernel.pattern_count) {}

  void load(Warp& warp, const Instruction& instruction, LaneMask lanes);
  void store(Warp& warp, const Instruction& instruction, LaneMask lanes);

  /// Takes from `lanes` those that access one array, describes them in `access` and tells the
  /// observers. False if it took a faulty lane instead, whose results it sets to zero.
  bool next_access(Warp& warp, const Instruction& instruction, LaneMask& lanes, Access& access);
  [[nodiscard]] std::byte* lane_memory(const Access& access, int lane) const {
    const std::size_t frame = access.space == Space::local ? block_.launch.kernel.local_bytes : 0;
    return access.memory + access.pattern->offsets[lane] + (access.warp * warp_size + lane) * frame;
  }

  /// Reads up to 16 bytes, unobserved, at a thread's generic address. False if there are none.
  bool peek(int thread, std::uint64_t address, std::byte* bytes, std::size_t size) const;

 private:
  /// The array that an address is in or near. Its size is 0 when there is none.
  struct Region {
    Space space = Space::global;
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::byte* memory = nullptr;
    std::uint32_t position = 0;
    const Allocation* allocation = nullptr;
    const Array* array = nullptr;

    [[nodiscard]] bool holds(std::uint64_t first, std::uint64_t bytes) const {
      return first - address <= size && bytes <= size - (first - address);
    }
  };

  [[nodiscard]] Region region_at(Space space, std::uint64_t address) const;
  bool describe(const Warp& warp, const Instruction& instruction, LaneMask lanes, Access& access);
  LaneMask lanes_beside(const Warp& warp, const Instruction& instruction, LaneMask lanes) const;
  void drop_lane(const Warp& warp, const Instruction& instruction, int lane);
  void load_each_lane(const Warp& warp, const Access& access) const;

  BlockState& block_;
  std::vector<AccessPattern> patterns_;
};

/// The address that one lane of an access computes.
std::uint64_t lane_address(const Warp& warp, const Instruction& instruction, int lane);

}  // namespace gpulab::sim
