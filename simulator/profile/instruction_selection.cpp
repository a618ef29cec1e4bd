// Which machine instruction each PTX instruction becomes, and which are fused into others.
#include <algorithm>
#include <cstring>
#include <set>

#include "simulator/profile/atomic_queues.hpp"
#include "simulator/profile/machine_code.hpp"

namespace gpulab::sim {
namespace {

constexpr std::uint32_t nowhere = ~0U;
constexpr float combining_instructions = 6;

class Selector {
 public:
  Selector(const Kernel& kernel, const std::vector<MergedLoad>& merged)
      : kernel_(kernel),
        code_(kernel.listing.instructions),
        merged_(merged),
        registers_(kernel.listing.registers),
        loop_start_(code_.size(), nowhere),
        has_fused_(code_.size()) {
    for (std::uint32_t i = 0; i < code_.size(); ++i) {
      for (const Operand source : code_[i].reads()) {
        if (!is_constant(source)) registers_[source].readers.push_back(i);
      }
      for (const Operand result : code_[i].writes()) registers_[result].writers.push_back(i);
    }
    find_loops();
    find_uniform_registers();
  }

  Selection select() {
    for (std::uint32_t i = 0; i < code_.size(); ++i) result_.ops.push_back(plain_op(i));
    for (std::uint32_t i = 0; i < code_.size(); ++i) fuse(i);
    for (std::uint32_t i = 0; i < code_.size(); ++i) detach_copy(i);
    for (std::uint32_t i = 0; i < code_.size(); ++i) {
      MachineOp& op = result_.ops[i];
      const bool is_integer = op.kind >= OpKind::add && op.kind <= OpKind::multiply;
      if (is_integer && op.result_count == 1 && result_.is_uniform[op.results[0]]) {
        op.kind = OpKind::uniform;
      }
    }
    return std::move(result_);
  }

 private:
  struct Register {
    std::vector<std::uint32_t> readers;
    std::vector<std::uint32_t> writers;
  };

  [[nodiscard]] bool is(std::uint32_t i, std::initializer_list<std::string_view> starts) const {
    return std::ranges::any_of(
        starts, [&](std::string_view start) { return opcode_starts(kernel_, code_[i], start); });
  }
  [[nodiscard]] bool has(std::uint32_t i, std::string_view modifier) const {
    return has_modifier(kernel_, code_[i], modifier);
  }

  /// A loop's blocks lie together, so its back edge spans it. Inner loops end first.
  void find_loops() {
    const auto& blocks = kernel_.listing.blocks;
    for (std::uint32_t b = 0; b < blocks.size(); ++b) {
      for (const std::uint32_t header : blocks[b].successors()) {
        for (std::uint32_t i = blocks[header].begin; header <= b && i < blocks[b].end; ++i) {
          if (loop_start_[i] == nowhere) loop_start_[i] = blocks[header].begin;
        }
      }
    }
  }

  void find_uniform_registers() {
    std::vector<bool>& is_uniform = result_.is_uniform;
    is_uniform.assign(copies_slot() + 1, true);
    std::vector<std::uint32_t> varying;
    for (std::uint32_t i = 0; i < code_.size(); ++i) {
      const Instruction& instruction = code_[i];
      const bool is_block_index = instruction.op == Op::special &&
                                  instruction.special >= Special::block_x &&
                                  instruction.special <= Special::block_z;
      const bool keeps_uniform = instruction.op == Op::compute
                                     ? instruction.work <= Work::multiply64
                                     : is_constant_load(i);
      if (!is_block_index && !keeps_uniform) varying.push_back(i);
    }
    while (!varying.empty()) {
      const Instruction& instruction = code_[varying.back()];
      varying.pop_back();
      for (const Operand result : instruction.writes()) {
        if (!is_uniform[slot_of(result)]) continue;
        is_uniform[slot_of(result)] = false;
        varying.insert(varying.end(), registers_[result].readers.begin(),
                       registers_[result].readers.end());
      }
    }
  }

  [[nodiscard]] bool is_constant_load(std::uint32_t i) const {
    return code_[i].op == Op::load && (code_[i].space == Space::constant || is(i, {"ld.param"}));
  }

  /// The reciprocal of a divisor is computed once.
  bool divisor_is_known(std::uint32_t i) {
    const Operand divisor = code_[i].sources[1];
    const bool is_invariant =
        is_constant(divisor) || (registers_[divisor].writers.size() == 1 &&
                                 registers_[divisor].writers[0] < loop_start_[i]);
    return !divisors_.insert(divisor).second || (loop_start_[i] != nowhere && is_invariant);
  }

  [[nodiscard]] OpKind integer_kind(std::uint32_t i) const {
    if (code_[i].op == Op::special) return OpKind::thread_index;
    if (is(i, {"setp"})) return OpKind::compare;
    return is(i, {"add", "sub", "neg", "shl"}) ? OpKind::add : OpKind::logic;
  }

  /// Whether a load from global memory fills `filled` while `kept` is still to be read.
  [[nodiscard]] bool is_loaded_beside(Operand filled, Operand kept) const {
    const Register& other = registers_[kept];
    return std::ranges::any_of(registers_[filled].writers, [&](std::uint32_t load) {
      if (code_[load].op != Op::load || code_[load].space != Space::global) return false;
      const auto read = std::ranges::upper_bound(other.readers, load);
      const auto write = std::ranges::upper_bound(other.writers, load);
      return read != other.readers.end() && loop_start_[*read] == loop_start_[load] &&
             write != other.writers.begin() && (write == other.writers.end() || *read <= *write);
    });
  }

  /// A copy vanishes when both sides can be one register. Those of a loop that loads ahead cannot,
  /// so its copy is an instruction, which waits for the load.
  [[nodiscard]] bool is_kept_copy(std::uint32_t i) const {
    const Instruction& copy = code_[i];
    if (loop_start_[i] == nowhere || !is(i, {"mov"}) || is_constant(copy.sources[0])) return false;
    return is_loaded_beside(copy.sources[0], copy.destinations[0]) ||
           is_loaded_beside(copy.destinations[0], copy.sources[0]);
  }

  [[nodiscard]] OpKind free_kind(std::uint32_t i) const {
    const bool sets_constant = code_[i].is_copy && is_constant(code_[i].sources[0]);
    if (sets_constant || is(i, {"shl.b64"}) || is_kept_copy(i)) return OpKind::add;
    return is(i, {"cvt.s64.s32"}) ? OpKind::logic : OpKind::folded;
  }

  [[nodiscard]] OpKind conversion_kind(std::uint32_t i) const {
    if (is(i, {"cvt.rn.f32.s32", "cvt.rn.f32.u32", "cvt.rn.f16", "cvt.rn.bf16"})) {
      return OpKind::logic;
    }
    return is(i, {"cvt.f32.", "cvt.sat.f32.f32", "cvt.ftz.f32.f32", "cvt.ftz.sat.f32.f32"})
               ? OpKind::fp32
               : OpKind::special;
  }

  [[nodiscard]] OpKind collective_kind(std::uint32_t i) const {
    if (is(i, {"shfl"})) return OpKind::shuffle;
    if (is(i, {"redux"})) return OpKind::reduce;
    return is(i, {"match"}) ? OpKind::match : OpKind::compare;
  }

  OpKind kind_of(std::uint32_t i) {
    switch (code_[i].work) {
      case Work::none:
        return free_kind(i);
      case Work::integer:
      case Work::integer64:
        return integer_kind(i);
      case Work::multiply:
        return OpKind::multiply;
      case Work::multiply64:
        return is(i, {"mul.wide", "mad.wide"}) ? OpKind::multiply : OpKind::multiply64;
      case Work::divide:
        return divisor_is_known(i) ? OpKind::divide_again : OpKind::divide;
      case Work::divide64:
        return OpKind::divide64;
      case Work::fp32:
        return OpKind::fp32;
      case Work::fp32_divide:
        return OpKind::fp32_divide;
      case Work::fp32_root:
        return is(i, {"rcp"}) ? OpKind::fp32_reciprocal : OpKind::fp32_root;
      case Work::fp64:
        return OpKind::fp64;
      case Work::fp64_divide:
        return is(i, {"rcp"}) ? OpKind::fp64_reciprocal : OpKind::fp64_divide;
      case Work::fp64_root:
        return is(i, {"rsqrt"}) ? OpKind::fp64_reciprocal : OpKind::fp64_root;
      case Work::special:
        return has(i, ".ftz") || is(i, {"sin", "cos", "tanh"}) ? OpKind::special
                                                               : OpKind::scaled_special;
      case Work::convert:
        return conversion_kind(i);
      case Work::memory:
        return memory_kind(i);
      case Work::collective:
        return collective_kind(i);
      case Work::barrier:
        return code_[i].op == Op::barrier ? OpKind::barrier : OpKind::compare;
      default:
        return OpKind::fence;
    }
  }

  [[nodiscard]] OpKind memory_kind(std::uint32_t i) const {
    if (merged_[i].size != 0 && merged_[i].position != 0) return OpKind::folded;
    if (!is_constant_load(i)) return OpKind::memory;
    return result_.is_uniform[slot_of(code_[i].sources[0])] ? OpKind::uniform : OpKind::memory;
  }

  /// The halves of a wide constant; a narrow one twice.
  [[nodiscard]] std::array<std::uint32_t, 2> words_of(Operand constant) const {
    std::array<std::uint32_t, 2> words{};
    std::memcpy(words.data(), &kernel_.constants[constant & ~constant_flag], sizeof words);
    return words;
  }

  /// Instructions that only prepare operands: an instruction holds one constant of 32 bits, and a
  /// combined atomic needs a vote and a reduction first.
  [[nodiscard]] float helpers_of(std::uint32_t i, OpKind kind) const {
    const Instruction& instruction = code_[i];
    if (instruction.is_update()) return is_combined(instruction) ? combining_instructions : 0;
    if (kind != OpKind::fp32 && kind != OpKind::fp64) return 0;
    int words = 0;
    for (const Operand source : instruction.reads()) {
      if (!is_constant(source)) continue;
      const auto halves = words_of(source);
      words += halves[1] == 0 ? 0 : kind == OpKind::fp64 && halves[0] != 0 ? 3 : 1;
    }
    const bool are_kept = loop_start_[i] != nowhere && kind == OpKind::fp32;
    return are_kept ? 0 : static_cast<float>(std::max(words - 1, 0));
  }

  MachineOp plain_op(std::uint32_t i) {
    const Instruction& instruction = code_[i];
    MachineOp op;
    op.kind = kind_of(i);
    op.issue_slots = helpers_of(i, op.kind);
    op.instruction = i;
    op.site = instruction.site;
    const bool is_wide = instruction.work == Work::integer64 || is(i, {"shl.b64"});
    if (is_wide && op.kind != OpKind::folded) op.repeats = 2;
    for (const Operand source : instruction.reads()) {
      if (!is_constant(source)) op.sources[op.source_count++] = slot_of(source);
    }
    for (const Operand result : instruction.writes())
      op.results[op.result_count++] = slot_of(result);
    if (merged_[i].size != 0 && merged_[i].position != 0) {
      op.sources[0] = slot_of(code_[merged_[i].leader].destinations[0]);
      op.source_count = 1;
    } else if (op.kind == OpKind::memory && instruction.op == Op::load) {
      op.loaded_words =
          (std::max<std::uint32_t>(instruction.access_size(), merged_[i].size) + 3) / 4;
    }
    return op;
  }

  /// Multiply-add, shift-add, the three-way add and the three-way logic operation.
  [[nodiscard]] bool can_fuse(std::uint32_t first, std::uint32_t second, bool is_only_use) const {
    const OpKind kind = result_.ops[first].kind;
    const OpKind next = result_.ops[second].kind;
    if (has_fused_[second] || has_fused_[first]) return false;
    if (kind == OpKind::fp32 || kind == OpKind::fp64) {
      return is_only_use && next == kind && is(first, {"mul"}) && is(second, {"add", "sub"}) &&
             !has(first, ".r") && !has(second, ".r");
    }
    if (next == OpKind::add && is(second, {"add", "sub"})) {
      return is(first, {"mul.wide"}) ||
             (is(first, {"shl"}) && is_constant(code_[first].sources[1])) ||
             (is_only_use && is(first, {"mul.lo.s32", "add.s", "sub.s"}));
    }
    const auto is_bitwise = [&](std::uint32_t i) { return is(i, {"and", "or", "xor", "not"}); };
    return is_only_use && next == OpKind::logic && is_bitwise(first) && is_bitwise(second);
  }

  /// Stands for the arrival of a warp's asynchronous copies.
  [[nodiscard]] Slot copies_slot() const { return registers_.size() + 1; }

  /// An asynchronous copy is one instruction, and needs no register. Only a wait for all copies
  /// stalls: one that spares the newest is taken to come late enough.
  void detach_copy(std::uint32_t i) {
    MachineOp& op = result_.ops[i];
    if (code_[i].op == Op::await_copies && is_constant(code_[i].sources[0]) &&
        words_of(code_[i].sources[0])[0] == 0) {
      op.sources[op.source_count++] = copies_slot();
    } else if (code_[i].is_asynchronous) {
      op.kind = OpKind::folded;
      op.sources = {copies_slot(), slot_of(code_[i].sources[1])};
      op.source_count = 2;
      op.results[op.result_count++] = copies_slot();
    } else if (is(i, {"cp.async"})) {
      op.loaded_words = 0;
    }
  }

  void fuse(std::uint32_t i) {
    MachineOp& op = result_.ops[i];
    if (op.kind == OpKind::folded || op.result_count != 1) return;
    const Register& result = registers_[code_[i].destinations[0]];
    if (result.writers.size() != 1 || result.readers.empty()) return;
    const auto fuses = [&](std::uint32_t reader) {
      return loop_start_[reader] == loop_start_[i] &&
             can_fuse(i, reader, result.readers.size() == 1);
    };
    if (!std::ranges::all_of(result.readers, fuses)) return;
    for (const std::uint32_t reader : result.readers) {
      has_fused_[reader] = true;
      if (op.kind != OpKind::multiply) continue;
      result_.ops[reader].kind = OpKind::multiply;
      result_.ops[reader].repeats = 1;
    }
    op.kind = OpKind::folded;
  }

  const Kernel& kernel_;
  const std::vector<Instruction>& code_;
  const std::vector<MergedLoad>& merged_;
  std::vector<Register> registers_;
  std::vector<std::uint32_t> loop_start_;  ///< The first instruction of the innermost loop.
  std::vector<bool> has_fused_;
  std::set<Operand> divisors_;
  Selection result_;
};

}  // namespace

Selection select_instructions(const Kernel& kernel, const std::vector<MergedLoad>& merged) {
  return Selector(kernel, merged).select();
}

}  // namespace gpulab::sim
