#include "simulator/profile/profiler.hpp"

#include <algorithm>

namespace gpulab::sim {
namespace {

/// The assembler lets one lane do a warp's integer atomic on one address.
bool is_combined(const Instruction& instruction) {
  return instruction.address_is_uniform && !instruction.type.is_float() &&
         instruction.atomic != Atomic::exchange && instruction.atomic != Atomic::compare_and_swap &&
         instruction.atomic != Atomic::increment && instruction.atomic != Atomic::decrement &&
         (!instruction.result_is_used || instruction.atomic == Atomic::add);
}

void count_instructions(const Launch& launch, const LaunchResult& result, Counters& counters) {
  const Kernel& kernel = launch.kernel;
  counters.launches = 1;
  counters.blocks = launch.grid.volume();
  counters.threads = counters.blocks * launch.threads();
  for (std::size_t b = 0; b < kernel.blocks.size(); ++b) {
    const BasicBlock& block = kernel.blocks[b];
    const BasicBlockCount& count = result.counts[b];
    counters.warp_instructions += count.warps * block.statements;
    counters.thread_instructions += count.lanes * block.statements;
    if (block.ending == BasicBlock::End::branch) counters.branches += count.warps;
    counters.divergent_branches += count.divergences;
    for (std::uint32_t i = block.begin; i < block.end; ++i) {
      const Instruction& instruction = kernel.instructions[i];
      if (instruction.op == Op::barrier) counters.barriers += count.warps;
      if (instruction.op == Op::fence) counters.fences += count.lanes;
      if (instruction.collective != Collective::none && instruction.op == Op::collective) {
        counters.warp_collectives += count.warps;
      }
    }
  }
}

}  // namespace

class Profiler::BlockProfiler : public BlockObserver {
 public:
  explicit BlockProfiler(Profiler& owner)
      : owner_(owner), l1_(owner.spec_.l1_lines), memos_(owner.launch_.kernel.pattern_count) {
    profile_.depths.resize(owner.launch_.kernel.instructions.size());
  }

  [[nodiscard]] const Profile& profile() const { return profile_; }

  void begin(std::uint64_t /*block*/) override { l1_.clear(); }

  void access(const Access& access) override {
    const std::uint32_t index = owner_.launch_.index_of(*access.instruction);
    const bool is_update =
        access.instruction->op == Op::atomic && access.instruction->atomic > Atomic::store;
    const std::uint64_t requests = access.continues ? 0 : 1;
    profile_.depths[index].requests += requests;
    if (is_update) {
      update(access, index, requests);
    } else if (access.space == Space::shared) {
      access_shared(access, index, requests);
    } else if (access.space == Space::global) {
      access_global(access, index, requests);
    } else if (access.space == Space::local) {
      // Threads' frames are interleaved word by word, so each offset is a line of its own.
      const std::uint64_t lines =
          footprint_of(access).distinct_addresses() * ((access.instruction->access_size() + 3) / 4);
      profile_.counters.local_requests += requests;
      profile_.memory_pipe_cycles += static_cast<double>(lines);
      if (access.instruction->writes_memory()) profile_.l2_written_lines += lines;
    } else if (const std::uint32_t addresses = footprint_of(access).distinct_addresses();
               addresses > 1) {
      profile_.constant_cycles += owner_.spec_.constant_cycles * addresses;
    }
  }

  void commit() override {
    bool has_missed = false;
    for (const L2Request& request : l2_requests_) {
      if (request.is_first) has_missed = false;
      if (owner_.l2_.access(request.line, request.read, request.written, owner_.dram_)) {
        if (!has_missed) ++profile_.depths[request.instruction].to_dram;
        has_missed = true;
      }
      if (request.atomic_sectors == 0) continue;
      const std::uint64_t slice = request.line * line_bytes / owner_.spec_.atomic_slice_bytes;
      owner_.atomic_ns_by_slice_[slice] +=
          std::max(owner_.spec_.atomic_request_ns, owner_.spec_.atomic_ns * request.atomic_sectors);
    }
    l2_requests_.clear();
  }

 private:
  struct L2Request {
    std::uint64_t line;
    std::uint32_t instruction;
    std::uint8_t read;
    std::uint8_t written;
    std::uint8_t atomic_sectors;
    bool is_first;  ///< Of its warp's request.
  };

  /// What is known of one cached pattern, and the keys for which it holds.
  struct Memo {
    std::uint64_t banks_key = 0;
    BankPasses banks;
    std::uint64_t footprint_key = 0;
    Footprint footprint;
  };

  [[gnu::noinline]] const Footprint& footprint_of(const Access& access) {
    Memo& memo = memos_[access.instruction->table_index];
    const std::uint32_t size = access.instruction->access_size();
    const std::uint64_t key = access.pattern->version << 8 | size;
    if (memo.footprint_key != key) {
      memo.footprint = Footprint(*access.pattern, size);
      memo.footprint_key = key;
    }
    return memo.footprint;
  }

  void access_shared(const Access& access, std::uint32_t index, std::uint64_t requests) {
    Counters& counters = profile_.counters;
    std::uint32_t size = access.instruction->access_size();
    const MergedLoad merged = owner_.merged_[index];
    const std::uint32_t misalignment =
        (access.base - merged.position) | access.pattern->offset_bits;
    if (merged.size != 0 && (misalignment & (merged.size - 1)) == 0) {
      if (merged.position != 0) {
        ++profile_.merged_loads;
        return;
      }
      size = merged.size;
    }
    Memo& memo = memos_[access.instruction->table_index];
    const std::uint64_t key = access.pattern->version << 8 | size << 2 | access.base % 4;
    if (memo.banks_key != key) {
      memo.banks = bank_passes(*access.pattern, access.base, size);
      memo.banks_key = key;
    }
    const bool writes = access.instruction->writes_memory();
    (writes ? counters.shared_store_requests : counters.shared_load_requests) += requests;
    (writes ? counters.shared_store_wavefronts : counters.shared_load_wavefronts) +=
        memo.banks.wavefronts;
    counters.shared_bank_conflicts += memo.banks.conflicts;
  }

  [[gnu::flatten, gnu::noinline]] void access_global(const Access& access, std::uint32_t index,
                                                     std::uint64_t requests) {
    const bool writes = access.instruction->writes_memory();
    const bool uses_l1 = access.kind == AccessKind::load;
    const std::size_t first_request = l2_requests_.size();
    std::uint32_t lines = 0;
    std::uint32_t sectors = 0;
    std::uint32_t sectors_sent = 0;
    const auto visit = [&](std::uint64_t line, std::uint32_t used) {
      ++lines;
      sectors += sector_count(used);
      const std::uint32_t sent = uses_l1 ? l1_.read(line, used) : used;
      if (sent == 0) return;
      sectors_sent += sector_count(sent);
      L2Request& request = l2_requests_.emplace_back();
      request.line = line;
      request.instruction = index;
      (writes ? request.written : request.read) = sent;
    };
    footprint_of(access).for_each_line(access.allocation->packed_address + access.base, visit);

    Counters& counters = profile_.counters;
    (writes ? counters.global_store_requests : counters.global_load_requests) += requests;
    (writes ? counters.global_store_sectors : counters.global_load_sectors) += sectors;
    profile_.memory_pipe_cycles += std::max(lines, access.instruction->access_size() / 8);
    if (sectors_sent == 0) return;
    l2_requests_[first_request].is_first = true;
    ++profile_.depths[index].to_l2;
    counters.l2_sectors += sectors_sent;
    (writes ? profile_.l2_written_lines : profile_.l2_read_sectors) +=
        writes ? lines : sectors_sent;
  }

  [[gnu::noinline]] void update(const Access& access, std::uint32_t index, std::uint64_t requests) {
    const Instruction& instruction = *access.instruction;
    Counters& counters = profile_.counters;
    const int lanes = count_lanes(access.lanes());
    if (instruction.atomic == Atomic::compare_and_swap) counters.compare_and_swaps += lanes;
    if (access.space == Space::global) {
      counters.global_atomic_requests += requests;
      counters.global_atomics += lanes;
      update_global(access, index);
      return;
    }
    counters.shared_atomic_requests += requests;
    counters.shared_atomics += lanes;
    const bool is_emulated = instruction.atomic == Atomic::add &&
                             (instruction.type.is_float() || instruction.type.is_wide());
    profile_.memory_pipe_cycles +=
        owner_.spec_.shared_atomic_cycles *
        (is_emulated ? owner_.spec_.emulated_atomic_factor : 1) *
        (is_combined(instruction) ? 1 : most_lanes_on_one_bank(*access.pattern));
  }

  /// L2 updates a sector at a time, and sees it once for each lane that shares an address in it.
  void update_global(const Access& access, std::uint32_t index) {
    PerLane<std::uint32_t> offsets{};
    const int lanes =
        is_combined(*access.instruction) ? 1 : sorted_offsets(*access.pattern, offsets);
    const std::uint64_t base = access.allocation->packed_address + access.base;
    std::uint32_t repeats = 0;
    std::uint32_t sector_passes = 0;
    for (int i = 0; i < lanes; ++i) {
      const std::uint64_t address = base + offsets[i];
      const std::uint64_t previous = i == 0 ? ~address : base + offsets[i - 1];
      if (address / line_bytes != previous / line_bytes) {
        l2_requests_.push_back({address / line_bytes, index, 0, 0, 0, i == 0});
        profile_.memory_pipe_cycles += 1;
      }
      if (address / sector_bytes != previous / sector_bytes) sector_passes = 0;
      repeats = address == previous ? repeats + 1 : 1;
      if (repeats <= sector_passes) continue;
      ++sector_passes;
      L2Request& request = l2_requests_.back();
      request.read = request.written |= 1U << (address % line_bytes / sector_bytes);
      ++request.atomic_sectors;
      ++profile_.counters.l2_sectors;
    }
    ++profile_.depths[index].to_l2;
  }

  Profiler& owner_;
  L1Cache l1_;
  std::vector<Memo> memos_;
  std::vector<L2Request> l2_requests_;
  Profile profile_;
};

Profiler::Profiler(const Launch& launch, const DeviceSpec& spec, L2Cache& l2)
    : launch_(launch), spec_(spec), l2_(l2), merged_(find_merged_loads(launch.kernel)) {}

Profiler::~Profiler() = default;

BlockObserver& Profiler::add_block_observer() {
  return *blocks_.emplace_back(std::make_unique<BlockProfiler>(*this));
}

Profile Profiler::finish(const LaunchResult& result) const {
  Profile total;
  total.depths.resize(launch_.kernel.instructions.size());
  for (const auto& block : blocks_) {
    const Profile& part = block->profile();
    total.counters += part.counters;
    total.memory_pipe_cycles += part.memory_pipe_cycles;
    total.constant_cycles += part.constant_cycles;
    total.merged_loads += part.merged_loads;
    total.l2_read_sectors += part.l2_read_sectors;
    total.l2_written_lines += part.l2_written_lines;
    for (std::size_t i = 0; i < total.depths.size(); ++i) {
      total.depths[i].requests += part.depths[i].requests;
      total.depths[i].to_l2 += part.depths[i].to_l2;
      total.depths[i].to_dram += part.depths[i].to_dram;
    }
  }
  Counters& counters = total.counters;
  count_instructions(launch_, result, counters);
  counters.dram_bytes = (dram_.sectors_read + dram_.sectors_written) * sector_bytes;
  total.memory_pipe_cycles +=
      static_cast<double>(counters.shared_load_wavefronts + counters.shared_store_wavefronts);
  for (const auto& [slice, ns] : atomic_ns_by_slice_) {
    total.atomic_ns += ns;
    total.busiest_atomic_ns = std::max(total.busiest_atomic_ns, ns);
  }
  return total;
}

}  // namespace gpulab::sim
