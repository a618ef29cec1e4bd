#include "simulator/engine/block.hpp"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "simulator/engine/atomic_unit.hpp"
#include "simulator/engine/collectives.hpp"
#include "simulator/engine/executor.hpp"

namespace gpulab::sim {
namespace {

using Wait = LaneGroup::Wait;

constexpr std::int64_t round_allowance = 2048;
// The lowest group of a warp runs first, so that the others find it again. After this long without
// them it may be waiting for one of them, which then gets a turn.
constexpr std::uint64_t patience = 128 * round_allowance;
constexpr std::uint64_t atomic_effort = 32;
constexpr std::uint32_t no_rival = ~0U;

bool is_ready(const LaneGroup& group) { return group.wait == Wait::none; }

/// Takes from the warp all ready lanes that are at `basic_block`.
LaneGroup take_lanes_at(Warp& warp, std::uint32_t basic_block) {
  LaneGroup taken{basic_block, 0, Wait::none};
  std::erase_if(warp.groups, [&](const LaneGroup& group) {
    const bool joins = is_ready(group) && group.basic_block == basic_block;
    if (joins) taken.lanes |= group.lanes;
    return joins;
  });
  return taken;
}

std::uint32_t lowest_ready(const Warp& warp) {
  std::uint32_t lowest = no_rival;
  for (const LaneGroup& group : warp.groups) {
    if (is_ready(group)) lowest = std::min(lowest, group.basic_block);
  }
  return lowest;
}

template <class T>
std::size_t hash_bytes(const std::vector<T>& items) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)});
}

}  // namespace

Block::Block(const Launch& launch, std::span<LaunchObserver* const> observers)
    : state_(launch), memory_(state_), barriers_(state_), counts_(launch.kernel.blocks.size()) {
  const std::size_t buffers = launch.kernel.register_file_bytes / sizeof(RegisterBuffer) + 1;
  state_.registers.resize(buffers * launch.warps());
  state_.shared.resize(launch.shared_bytes);
  state_.local.resize(std::size_t{launch.kernel.local_bytes} * launch.threads());
  state_.warps.resize(launch.warps());
  for (int i = 0; i < launch.warps(); ++i) {
    state_.warps[i].index = i;
    state_.warps[i].operand_bases = {
        reinterpret_cast<std::uintptr_t>(&state_.registers[i * buffers]),
        reinterpret_cast<std::uintptr_t>(launch.constants.data()) - constant_flag};
  }
  if (launch.kernel.has_async_copies) state_.observers.push_back(&state_.copies);
  for (LaunchObserver* observer : observers) {
    state_.observers.push_back(&observer->add_block_observer());
  }
}

void Block::assign(std::uint64_t index) {
  state_.index = index;
  is_started_ = false;
}

void Block::start() {
  const Launch& launch = state_.launch;
  is_started_ = true;
  live_threads_ = launch.threads();
  block_instructions_ = 0;
  state_.position = coordinates(state_.index, launch.grid);
  std::ranges::fill(state_.shared, std::byte{garbage_byte});
  std::ranges::fill(state_.local, std::byte{garbage_byte});
  for (Warp& warp : state_.warps) {
    warp.alive = all_lanes >> std::max(0, warp.thread(warp_size) - launch.threads());
    warp.groups.assign(1, {0, warp.alive, Wait::none});
    warp.starvation = 0;
    warp.polling = 0;
    for (const auto& [operand, bytes] : launch.kernel.unset_registers) {
      std::memset(warp.write(operand), garbage_byte, bytes);
    }
  }
  barriers_.begin_block();
  state_.undefined.begin_block();
  for (BlockObserver* observer : state_.observers) observer->begin(state_.index);
}

/// Attempts the instruction at the end of the group's basic block, or notes what it waits for.
bool Block::passes(Warp& warp, LaneGroup& group) {
  const Instruction& instruction = state_.awaited_by(group);
  if (warp.has_undefined) state_.undefined.before_waiting(warp, instruction, group.lanes);
  if (instruction.op == Op::barrier) {
    barriers_.arrive(warp, group, instruction);
  } else if (instruction.op == Op::collective) {
    if (!try_collective(state_, warp, instruction, group.lanes)) group.wait = Wait::collective;
  } else if (reaches_other_blocks(warp, instruction, group.lanes)) {
    group.wait = Wait::memory;
    warp.awaits_memory = true;
  } else if (would_spin(warp, instruction, group.lanes)) {
    group.wait = Wait::parked;
  } else {
    perform_atomic(state_, memory_, warp, instruction, group.lanes);
  }
  return is_ready(group);
}

/// Runs until the group ends, waits, or gets as far as `rival`, where other lanes are ready.
void Block::run_group(Warp& warp, LaneGroup group, std::uint32_t rival) {
  const Kernel& kernel = state_.launch.kernel;
  int lane_count = count_lanes(group.lanes);
  do {
    const BasicBlock& block = kernel.blocks[group.basic_block];
    BasicBlockCount& count = counts_[group.basic_block];
    ++count.warps;
    warp.path.push_back(group.basic_block);
    count.lanes += lane_count;
    warp.allowance -= block.statements;
    const bool may_wait = block.ending == BasicBlock::End::wait;
    const Instruction* first = kernel.instructions.data() + block.begin;
    if (!execute(state_, memory_, warp, {first, block.end - block.begin - (may_wait ? 1 : 0)},
                 group.lanes)) {
      has_halted_ = true;
      return;
    }
    if (block.ending == BasicBlock::End::exit) {
      warp.alive &= ~group.lanes;
      live_threads_ -= lane_count;
      return;
    }
    if (may_wait && !passes(warp, group)) break;
    if (warp.has_undefined) state_.undefined.before_branch(warp, block, group.lanes);

    const LaneMask taken = block.ending == BasicBlock::End::branch
                               ? true_lanes(warp.read(block.condition)) & group.lanes
                               : 0;
    group.basic_block = taken == group.lanes ? block.taken : block.next;
    if (taken != 0 && taken != group.lanes) {
      ++count.divergences;
      LaneGroup later{block.taken, taken, Wait::none};
      group.lanes &= ~taken;
      if (later.basic_block < group.basic_block) std::swap(later, group);
      warp.groups.push_back(later);
      rival = std::min(rival, later.basic_block);
      lane_count = count_lanes(group.lanes);
    }
  } while (group.basic_block < rival && warp.allowance > 0);
  warp.groups.push_back(group);
}

void Block::run_warp(Warp& warp) {
  while (warp.allowance > 0 && !warp.awaits_memory && !has_halted_) {
    std::uint32_t chosen = lowest_ready(warp);
    if (chosen == no_rival) return;
    const bool takes_turns = warp.starvation > patience;
    if (takes_turns) {
      const LaneGroup& next_in_turn = warp.groups[++warp.turn % warp.groups.size()];
      if (is_ready(next_in_turn)) chosen = next_in_turn.basic_block;
    }
    const LaneGroup group = take_lanes_at(warp, chosen);
    const std::uint32_t rival = lowest_ready(warp);
    run_group(warp, group, takes_turns ? no_rival : rival);
    if (rival == no_rival) {
      warp.starvation = 0;
    } else if (warp.allowance <= 0 || warp.awaits_memory) {
      warp.starvation += round_allowance;
    }
    meet_waiting_groups(state_, warp);
  }
}

/// If no thread can go on, now or after the round's end, warps stop waiting for absent lanes.
bool Block::abandon_waits() {
  for (const Warp& warp : state_.warps) {
    for (const LaneGroup& group : warp.groups) {
      if (group.wait != Wait::barrier && group.wait != Wait::collective) return false;
    }
  }
  bool abandoned = false;
  for (Warp& warp : state_.warps) abandoned |= abandon_wait(state_, warp);
  return abandoned;
}

void Block::run() {
  if (!is_started_) start();
  for (Warp& warp : state_.warps) warp.allowance = round_allowance;
  state_.clock_origin = state_.launch.device.cycles + round_allowance * state_.warps.size();
  for (;;) {
    for (Warp& warp : state_.warps) run_warp(warp);
    if (live_threads_ == 0 || has_halted_) break;
    if (!barriers_.release(live_threads_) && !abandon_waits()) break;
  }
  for (Warp& warp : state_.warps) {
    round_instructions_ += round_allowance - warp.allowance;
    for (BlockObserver* observer : state_.observers) observer->ran(warp.index, warp.path);
    warp.path.clear();
  }
}

void Block::commit_atomics(Warp& warp, bool unpark, Progress& progress) {
  warp.awaits_memory = false;
  for (LaneGroup& group : warp.groups) {
    if (group.wait != Wait::memory && group.wait != Wait::parked) continue;
    const Instruction& instruction = state_.awaited_by(group);
    progress.polled |= instruction.result_is_used;
    const bool stays = group.wait == Wait::parked
                           ? !unpark && polled_values_stand(warp, group.lanes)
                           : would_spin(warp, instruction, group.lanes);
    if (stays) {
      group.wait = Wait::parked;
      continue;
    }
    progress.changed_memory |= perform_atomic(state_, memory_, warp, instruction, group.lanes);
    progress.effort += atomic_effort;
    state_.resume(group);
  }
}

void Block::commit(bool unpark, Progress& progress, LaunchResult& result) {
  progress.changed_memory |= !state_.stores.empty();
  state_.stores.commit();
  for (Warp& warp : state_.warps) commit_atomics(warp, unpark, progress);
  for (BlockObserver* observer : state_.observers) {
    observer->commit();
    if (is_finished()) observer->end();
  }

  state_.launch.device.cycles = std::max(state_.launch.device.cycles, state_.cycles());
  progress.instructions += round_instructions_;
  progress.effort += round_instructions_ + std::exchange(state_.extra_effort, 0);
  block_instructions_ += std::exchange(round_instructions_, 0);
  result.longest_block_instructions =
      std::max(result.longest_block_instructions, block_instructions_);

  for (const Fault& fault : state_.faults) add_fault(result.faults, fault);
  state_.faults.clear();
  for (const UndefinedUse& use : state_.undefined.uses) add_use(result.undefined_uses, use);
  state_.undefined.uses.clear();
  result.output_was_cut |= result.output.size() + state_.output.size() > most_output_bytes;
  result.output.append(state_.output, 0, most_output_bytes - result.output.size());
  state_.output_is_full = result.output_was_cut;
  state_.output.clear();
}

std::size_t Block::fingerprint() const {
  std::size_t mixed =
      hash_bytes(state_.registers) + 3 * hash_bytes(state_.shared) + 5 * hash_bytes(state_.local);
  for (const Warp& warp : state_.warps) {
    for (const LaneGroup& group : warp.groups) {
      mixed += (std::size_t{group.basic_block} + 1) * group.lanes * (2 * warp.index + 1);
    }
  }
  return mixed;
}

void Block::list_threads(std::vector<StuckThreads>& stuck) const {
  using State = StuckThreads::State;
  if (!is_started_) return;
  for (const Warp& warp : state_.warps) {
    for (const LaneGroup& group : warp.groups) {
      StuckThreads threads{State::waiting, state_.launch.kernel.blocks[group.basic_block].site, 0,
                           state_.index, warp.thread(first_lane(group.lanes))};
      if (group.wait == Wait::parked) threads.state = State::polling;
      if (is_ready(group) && group.basic_block == lowest_ready(warp))
        threads.state = State::running;
      auto known = std::ranges::find_if(stuck, [&](const StuckThreads& other) {
        return other.site == threads.site && other.state == threads.state;
      });
      if (known == stuck.end()) known = stuck.insert(known, threads);
      known->count += count_lanes(group.lanes);
    }
  }
}

void Block::add_counts(std::vector<BasicBlockCount>& counts) const {
  for (std::size_t i = 0; i < counts.size(); ++i) {
    counts[i].warps += counts_[i].warps;
    counts[i].lanes += counts_[i].lanes;
    counts[i].divergences += counts_[i].divergences;
  }
}

}  // namespace gpulab::sim
