#include "simulator/ptx/decoding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "simulator/ptx/address_layout.hpp"
#include "simulator/ptx/names.hpp"

namespace gpulab::sim {
namespace {

using Kind = ptx::Argument::Kind;

}  // namespace

std::uint64_t literal_bits(const ptx::Argument& literal, Type type) {
  if (type == types::pred) return literal.value != 0 ? ~0U : 0U;
  if (literal.kind == Kind::float64 && type == types::f32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(literal.value)));
  }
  if (literal.kind == Kind::float32 && type == types::f64) {
    const auto narrow = std::bit_cast<float>(static_cast<std::uint32_t>(literal.value));
    return std::bit_cast<std::uint64_t>(static_cast<double>(narrow));
  }
  return literal.value;
}

Decoding::Decoding(Frame& frame, const ptx::Statement& statement)
    : frame_(frame),
      statement_(statement),
      untaken_(statement.modifiers.begin(), statement.modifiers.end()) {}

bool Decoding::take(std::string_view modifier) {
  const auto found = std::ranges::find(untaken_, modifier);
  if (found == untaken_.end()) return false;
  untaken_.erase(found);
  return true;
}

void Decoding::take_prefixed(std::string_view prefix) {
  std::erase_if(untaken_, [&](std::string_view modifier) { return modifier.starts_with(prefix); });
}

Type Decoding::take_type() {
  for (const std::string_view modifier : untaken_) {
    const auto type = type_named(modifier);
    if (!type) continue;
    if (type->kind == Type::Kind::half || type->size > 8) refuse();
    take(modifier);
    return *type;
  }
  refuse();
}

Space Decoding::take_space() {
  for (const std::string_view modifier : untaken_) {
    if (const auto space = space_named(modifier)) {
      take(modifier);
      return *space;
    }
  }
  return Space::generic;
}

std::optional<Rounding> Decoding::take_rounding() {
  using enum Rounding;
  return take_one_of<Rounding>({{"rn", nearest}, {"rz", zero}, {"rm", down}, {"rp", up}});
}

bool Decoding::has_float_type() const {
  return std::ranges::any_of(untaken_, [](std::string_view m) { return m == "f32" || m == "f64"; });
}

void Decoding::require_all_taken() const {
  if (!untaken_.empty()) refuse();
}

void Decoding::refuse() const {
  throw Refusal(fmt::format("the PTX instruction `{}{}{}`", statement_.opcode,
                            statement_.modifiers.empty() ? "" : ".",
                            fmt::join(statement_.modifiers, ".")));
}

const ptx::Argument& Decoding::argument(std::size_t index) const {
  if (index >= argument_count()) refuse();
  return statement_.arguments[index];
}

std::span<const ptx::Argument> Decoding::items(std::size_t index) const {
  const ptx::Argument& whole = argument(index);
  if (whole.kind != Kind::list) return {&whole, 1};
  return whole.items;
}

const ptx::Variable* Decoding::variable(const ptx::Argument& argument) const {
  return argument.name.empty() ? nullptr : frame_.find(argument.name, statement_.scope);
}

Operand Decoding::special_register(const std::string& name) {
  using enum Special;
  using Launch = LaunchConstant::Kind;
  static const std::map<std::string_view, Special> per_thread = {{"%tid.x", thread_x},
                                                                 {"%tid.y", thread_y},
                                                                 {"%tid.z", thread_z},
                                                                 {"%ctaid.x", block_x},
                                                                 {"%ctaid.y", block_y},
                                                                 {"%ctaid.z", block_z},
                                                                 {"%laneid", lane},
                                                                 {"%warpid", warp},
                                                                 {"%lanemask_eq", lanes_equal},
                                                                 {"%lanemask_lt", lanes_below},
                                                                 {"%lanemask_le", lanes_up_to},
                                                                 {"%lanemask_gt", lanes_above},
                                                                 {"%lanemask_ge", lanes_from}};
  static const std::map<std::string_view, std::pair<Launch, int>> per_launch = {
      {"%ntid.x", {Launch::block_size, 0}},
      {"%ntid.y", {Launch::block_size, 1}},
      {"%ntid.z", {Launch::block_size, 2}},
      {"%nctaid.x", {Launch::grid_size, 0}},
      {"%nctaid.y", {Launch::grid_size, 1}},
      {"%nctaid.z", {Launch::grid_size, 2}},
      {"%envreg1", {Launch::parameter, layout::grid_workspace_offset + 4}},
      {"%envreg2", {Launch::parameter, layout::grid_workspace_offset}},
      {"%dynamic_smem_size", {Launch::dynamic_shared_size, 0}}};

  if (name == "WARP_SZ") return word(warp_size);
  if (const auto found = per_launch.find(name); found != per_launch.end()) {
    return builder().launch_constant(found->second.first, found->second.second, types::b32);
  }
  const auto found = per_thread.find(name);
  if (found == per_thread.end()) {
    throw Refusal(name.starts_with('%')
                      ? fmt::format("the special register `{}`", name)
                      : fmt::format("taking the address of `{}`", function_name(name)));
  }
  Instruction instruction;
  instruction.op = Op::special;
  instruction.special = found->second;
  instruction.work = Work::integer;
  instruction.destination_count = 1;
  instruction.destinations[0] = builder().new_register(false);
  builder().emit(instruction);
  return instruction.destinations[0];
}

Operand Decoding::named(const ptx::Argument& argument) {
  const ptx::Variable* declared = variable(argument);
  if (declared == nullptr) return special_register(argument.name);
  return declared->space == Space::reg ? frame_.register_for(*declared, argument.name)
                                       : frame_.address_of(*declared);
}

Operand Decoding::bits(const ptx::Argument& argument, Type type) {
  if (argument.kind == Kind::list || argument.kind == Kind::address) refuse();
  if (argument.kind != Kind::name) {
    return builder().constant(literal_bits(argument, type), type.is_wide());
  }
  Operand value = resize(builder(), named(argument), type.is_wide(), false);
  if (argument.value != 0) {
    const auto add = [](auto t) {
      return lanewise([](decltype(t) a, decltype(t) b) { return a + b; });
    };
    value = builder().apply(for_bits(type, add), value,
                            builder().constant(argument.value, type.is_wide()));
  }
  return argument.negated ? apply([](std::uint32_t a) { return ~a; }, value) : value;
}

Operand Decoding::source(std::size_t index, Type type) {
  return extend_narrow(builder(), bits(argument(index), type), type);
}

Operand Decoding::target(const ptx::Argument& argument, Type type) {
  if (argument.name == "_") return builder().new_register(type.is_wide());
  const ptx::Variable* declared = variable(argument);
  if (declared == nullptr || declared->space != Space::reg) refuse();
  return frame_.register_for(*declared, argument.name);
}

void Decoding::assign(const ptx::Argument& argument, Operand value, Type type, Work work) {
  const Operand into = target(argument, type);
  builder().assign(into, resize(builder(), value, builder().is_wide(into), type.is_signed()), work);
}

}  // namespace gpulab::sim
