#include "simulator/engine/memory_unit.hpp"

namespace gpulab::sim {
namespace {

constexpr std::size_t widest_access = 16;

std::uint64_t with_offset(std::uint64_t address, const Instruction& instruction) {
  address += instruction.offset;
  return instruction.wide_address ? address : static_cast<std::uint32_t>(address);
}

AccessKind kind_of(const Instruction& instruction, Space space) {
  const bool is_plain =
      instruction.op != Op::atomic || (instruction.is_volatile && space != Space::global);
  if (instruction.writes_memory()) return is_plain ? AccessKind::store : AccessKind::atomic_write;
  return is_plain ? AccessKind::load : AccessKind::atomic_load;
}

void gather_elements(const Warp& warp, const Access& access) {
  const Instruction& instruction = *access.instruction;
  for (int e = 0; e < instruction.elements; ++e) {
    void* result = warp.write(instruction.destinations[e]);
    const std::byte* base = access.memory + e * instruction.type.size;
    if (access.lanes() == all_lanes) {
      gather(result, base, *access.pattern, instruction.wide);
    } else {
      RegisterBuffer gathered;
      gather(&gathered, base, *access.pattern, instruction.wide);
      blend(result, &gathered, access.lanes(), instruction.wide);
    }
  }
}

/// Lays out what one lane stores.
template <class T>
void pack_lane(const Access& access, int lane, std::byte* bytes) {
  for (int e = 0; e < access.instruction->elements; ++e) {
    const auto value = static_cast<T>(lane_value(access.values[e], sizeof(T) == 8, lane));
    std::memcpy(bytes + e * sizeof(T), &value, sizeof(T));
  }
}

template <class T>
void store_lanes(const MemoryUnit& unit, StoreBuffer& stores, const Access& access) {
  const AccessPattern& pattern = *access.pattern;
  const std::uint32_t size = access.instruction->access_size();
  const bool is_dense = pattern.stride == size && pattern.lanes == all_lanes;
  if (access.space != Space::global) {
    if (is_dense && size == sizeof(T) && size >= 4 && access.space == Space::shared) {
      std::memcpy(access.memory, access.values[0], warp_size * sizeof(T));
      return;
    }
    for (const int lane : LanesOf(pattern.lanes)) {
      pack_lane<T>(access, lane, unit.lane_memory(access, lane));
    }
    return;
  }
  stores.announce(access.allocation, access.memory, access.memory + pattern.span + size);
  if (is_dense && size == sizeof(T) && size >= 4) {
    stores.write(access.memory, access.values[0], warp_size * sizeof(T));
    return;
  }
  std::array<std::byte, warp_size * widest_access> packed;
  for (const int lane : LanesOf(pattern.lanes)) {
    pack_lane<T>(access, lane, &packed[lane * size]);
    if (!is_dense) stores.write(access.memory + pattern.offsets[lane], &packed[lane * size], size);
  }
  if (is_dense) stores.write(access.memory, packed.data(), std::size_t{warp_size} * size);
}

}  // namespace

std::uint64_t lane_address(const Warp& warp, const Instruction& instruction, int lane) {
  return with_offset(lane_value(warp.read(instruction.sources[0]), instruction.wide_address, lane),
                     instruction);
}

[[gnu::always_inline]] inline MemoryUnit::Region MemoryUnit::region_at(
    Space space, std::uint64_t address) const {
  const Launch& launch = block_.launch;
  Region region;
  if (space == Space::generic) {
    if (address - layout::shared_window < layout::window_size) {
      space = Space::shared;
      region.address = layout::shared_window;
    } else if (address - layout::local_window < layout::window_size) {
      space = Space::local;
      region.address = layout::local_window;
    }
  }
  if (space == Space::shared || space == Space::local) {
    const auto& arrays = space == Space::shared ? launch.shared_arrays : launch.kernel.local_arrays;
    const std::uint64_t index = layout::array_index(address - region.address);
    region.space = space;
    if (index >= arrays.size()) return region;
    region.array = &arrays[index];
    region.position = region.array->offset;
    region.address += layout::array_address(index, region.position);
    region.size = region.array->size;
    region.memory =
        (space == Space::shared ? block_.shared : block_.local).data() + region.position;
  } else if (const Allocation* allocation = launch.memory.near(address)) {
    if (allocation->kind == Allocation::Kind::constant) region.space = Space::constant;
    region.allocation = allocation;
    region.address = allocation->address;
    region.size = allocation->is_live() ? allocation->size : 0;
    region.memory = allocation->storage.get();
  }
  return region;
}

[[gnu::always_inline]] inline bool MemoryUnit::describe(const Warp& warp,
                                                        const Instruction& instruction,
                                                        LaneMask lanes, Access& access) {
  AccessPattern& pattern = patterns_[instruction.table_index];
  std::uint64_t lowest = 0;
  if (!fit_pattern(pattern, warp.read(instruction.sources[0]), instruction.wide_address, lanes,
                   lowest)) {
    return false;
  }
  lowest = with_offset(lowest, instruction);
  const Region region = region_at(instruction.space, lowest);
  const std::uint64_t size = instruction.access_size();
  if (!region.holds(lowest, pattern.span + size) ||
      ((lowest | pattern.offset_bits) & (size - 1)) != 0 ||
      (region.space == Space::constant && instruction.writes_memory())) {
    return false;
  }
  access.instruction = &instruction;
  access.pattern = &pattern;
  access.allocation = region.allocation;
  access.memory = region.memory + (lowest - region.address);
  access.base = region.position + (lowest - region.address);
  access.warp = warp.index;
  access.kind = kind_of(instruction, region.space);
  access.space = region.space;
  for (int i = 1; i < instruction.source_count; ++i) {
    access.values[i - 1] = warp.read(instruction.sources[i]);
  }
  for (BlockObserver* observer : block_.observers) observer->access(access);
  return true;
}

/// The lanes whose access is valid and in the same array as the first lane's.
[[gnu::noinline]] LaneMask MemoryUnit::lanes_beside(const Warp& warp,
                                                    const Instruction& instruction,
                                                    LaneMask lanes) const {
  const Region region =
      region_at(instruction.space, lane_address(warp, instruction, first_lane(lanes)));
  if (region.space == Space::constant && instruction.writes_memory()) return 0;
  const std::uint32_t size = instruction.access_size();
  LaneMask beside = 0;
  for (const int lane : LanesOf(lanes)) {
    const std::uint64_t address = lane_address(warp, instruction, lane);
    if (region.holds(address, size) && address % size == 0) beside |= lane_bit(lane);
  }
  return beside;
}

[[gnu::noinline]] void MemoryUnit::drop_lane(const Warp& warp, const Instruction& instruction,
                                             int lane) {
  using enum Fault::Kind;
  const std::uint64_t address = lane_address(warp, instruction, lane);
  const Region region = region_at(instruction.space, address);
  Fault fault = block_.fault(out_of_bounds, instruction, warp.thread(lane));
  if (region.allocation != nullptr && !region.allocation->is_live()) {
    fault.kind = freed;
  } else if (region.allocation == nullptr && region.space == Space::global) {
    fault.kind = invalid_pointer;
  } else if (region.holds(address, instruction.access_size())) {
    fault.kind = address % instruction.access_size() != 0 ? misaligned : read_only;
  }
  fault.address = address;
  fault.space = region.space;
  fault.allocation = region.allocation;
  fault.array = region.array;
  fault.offset = static_cast<std::int64_t>(address - region.address);
  fault.size = region.size;
  add_fault(block_.faults, fault);
  block_.extra_effort += 4;
  for (const Operand result : instruction.writes()) {
    set_lane(warp.write(result), instruction.wide, lane, 0);
  }
}

bool MemoryUnit::next_access(Warp& warp, const Instruction& instruction, LaneMask& lanes,
                             Access& access) {
  access.continues = access.instruction != nullptr;
  LaneMask taken = lanes;
  while (!describe(warp, instruction, taken, access)) {
    const LaneMask beside = lanes_beside(warp, instruction, lanes);
    if (beside == taken || !has_lane(beside, first_lane(lanes))) {
      drop_lane(warp, instruction, first_lane(lanes));
      lanes &= lanes - 1;
      return false;
    }
    taken = beside;
  }
  lanes &= ~taken;
  if (instruction.op == Op::atomic && instruction.atomic != Atomic::store) {
    block_.undefined.before_atomic(warp, access);
  }
  return true;
}

[[gnu::noinline]] void MemoryUnit::load_each_lane(const Warp& warp, const Access& access) const {
  const Instruction& instruction = *access.instruction;
  const std::uint32_t size = instruction.access_size();
  const bool is_pending =
      block_.stores.may_hold(access.memory, access.memory + access.pattern->span + size);
  std::array<std::byte, widest_access> merged;
  for (const int lane : LanesOf(access.lanes())) {
    const std::byte* bytes = lane_memory(access, lane);
    if (is_pending) {
      block_.stores.read(bytes, merged.data(), size);
      bytes = merged.data();
    }
    for (int e = 0; e < instruction.elements; ++e) {
      set_lane(warp.write(instruction.destinations[e]), instruction.wide, lane,
               read_value(bytes + e * instruction.type.size, instruction.type));
    }
  }
}

[[gnu::flatten]] void MemoryUnit::load(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  Access access;
  while (lanes != 0) {
    if (!next_access(warp, instruction, lanes, access)) continue;
    const std::byte* end = access.memory + access.pattern->span + instruction.access_size();
    if (instruction.type.size < 4 || access.space == Space::local ||
        (access.space == Space::global && block_.stores.may_hold(access.memory, end))) {
      load_each_lane(warp, access);
    } else {
      gather_elements(warp, access);
    }
    block_.undefined.after_load(warp, access);
  }
}

void MemoryUnit::store(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  Access access;
  while (lanes != 0) {
    if (!next_access(warp, instruction, lanes, access)) continue;
    block_.undefined.before_store(warp, access);
    switch (instruction.type.size) {
      case 1:
        store_lanes<std::uint8_t>(*this, block_.stores, access);
        break;
      case 2:
        store_lanes<std::uint16_t>(*this, block_.stores, access);
        break;
      case 4:
        store_lanes<std::uint32_t>(*this, block_.stores, access);
        break;
      default:
        store_lanes<std::uint64_t>(*this, block_.stores, access);
    }
  }
}

bool MemoryUnit::peek(int thread, std::uint64_t address, std::byte* bytes, std::size_t size) const {
  const Region region = region_at(Space::generic, address);
  if (!region.holds(address, size) || address % size != 0) return false;
  const std::size_t frame = region.space == Space::local ? block_.launch.kernel.local_bytes : 0;
  const std::byte* source = region.memory + (address - region.address) + thread * frame;
  if (region.space == Space::local) {
    block_.undefined.before_printing(thread, region.position + (address - region.address), size);
  }
  if (block_.stores.may_hold(source, source + size)) {
    block_.stores.read(source, bytes, size);
  } else {
    std::memcpy(bytes, source, size);
  }
  return true;
}

}  // namespace gpulab::sim
