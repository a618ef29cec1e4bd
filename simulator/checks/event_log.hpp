// A block's accesses and synchronisations, kept to be checked later.
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/engine/launch.hpp"

namespace gpulab::sim {

struct LoggedEvent {
  enum class Type : std::uint8_t {
    access,
    begin,
    barrier,
    arrive,
    named_barrier,
    warp_barrier,
    fence
  };

  Type type = Type::access;
  AccessKind kind = AccessKind::load;
  Scope scope = Scope::device;
  std::uint8_t warp = 0;
  LaneMask lanes = 0;
  std::uint32_t instruction = 0;
  std::uint32_t base = 0;     ///< Or the block that begins, or a barrier's name.
  std::uint32_t offsets = 0;  ///< These two are rows of the log.
  std::uint32_t values = 0;   ///< Of a store: a 32-bit digest for each lane.
  const Allocation* allocation = nullptr;
};

class EventLog {
 public:
  explicit EventLog(const Launch& launch) : launch_(launch), copies_(launch.kernel.pattern_count) {}

  void add(const LoggedEvent& event) { events_.push_back(event); }

  void add(const Access& access) {
    const Instruction& instruction = *access.instruction;
    Copy& copy = copies_[instruction.table_index];
    if (copy.version != access.pattern->version || copy.generation != generation_) {
      copy = {access.pattern->version, generation_, static_cast<std::uint32_t>(rows_.size())};
      rows_.push_back(access.pattern->offsets);
    }
    events_.push_back({LoggedEvent::Type::access, access.kind, instruction.scope,
                       static_cast<std::uint8_t>(access.warp), access.lanes(),
                       launch_.index_of(instruction), access.base, copy.row,
                       access.kind == AccessKind::store ? add_digests(access) : 0,
                       access.allocation});
  }

  void clear() {
    events_.clear();
    rows_.clear();
    ++generation_;
  }

  [[nodiscard]] const std::vector<LoggedEvent>& events() const { return events_; }
  [[nodiscard]] const PerLane<std::uint32_t>& row(std::uint32_t index) const {
    return rows_[index];
  }

 private:
  /// Where the log already holds a pattern's offsets.
  struct Copy {
    std::uint64_t version = 0;
    std::uint64_t generation = 0;
    std::uint32_t row = 0;
  };

  std::uint32_t add_digests(const Access& access) {
    const Type type = access.instruction->type;
    const std::uint32_t stored_bits = type.size < 4 ? (1U << type.size * 8) - 1 : ~0U;
    PerLane<std::uint32_t>& digests = rows_.emplace_back();
    for (int e = 0; e < access.instruction->elements; ++e) {
      for (int lane = 0; lane < warp_size; ++lane) {
        const std::uint64_t value = lane_value(access.values[e], type.is_wide(), lane);
        digests[lane] = (digests[lane] + (value >> 32)) * 0x9E3779B1U + (value & stored_bits);
      }
    }
    return rows_.size() - 1;
  }

  const Launch& launch_;
  std::vector<LoggedEvent> events_;
  std::vector<PerLane<std::uint32_t>> rows_;
  std::vector<Copy> copies_;
  std::uint64_t generation_ = 1;
};

}  // namespace gpulab::sim
