#include "simulator/ptx/frame.hpp"

#include <fmt/format.h>

#include <charconv>
#include <utility>

#include "simulator/ptx/names.hpp"

namespace gpulab::sim {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr uint64_t largest_argument = 32768;

bool declares(const ptx::Variable& variable, const std::string& name) {
  if (variable.family == 0) return variable.name == name;
  if (!name.starts_with(variable.name)) return false;
  uint32_t number = 0;
  const char* end = name.data() + name.size();
  const auto parsed = std::from_chars(name.data() + variable.name.size(), end, number);
  return parsed.ec == std::errc() && parsed.ptr == end && number < variable.family;
}

const ptx::Variable* find_in(const std::vector<ptx::Variable>& variables, const std::string& name) {
  for (const ptx::Variable& variable : variables) {
    if (declares(variable, name)) return &variable;
  }
  return nullptr;
}

void require_inside(const ptx::Variable& variable, uint64_t offset, Type type) {
  if (offset >= variable.size || type.size > variable.size - offset || offset % type.size != 0) {
    throw Refusal("an access that straddles a function's parameter");
  }
}

}  // namespace

const ptx::Variable* Frame::find(const std::string& name, int scope) const {
  for (; scope >= 0; scope = function_.scopes[scope].parent) {
    if (const auto* found = find_in(function_.scopes[scope].variables, name)) return found;
  }
  if (const auto* found = find_in(function_.parameters, name)) return found;
  if (const auto* found = find_in(function_.results, name)) return found;
  return find_in(module_.syntax.variables, name);
}

Operand Frame::register_for(const ptx::Variable& variable, const std::string& name) {
  if (variable.size > 8 || variable.size != variable.type.size) {
    throw Refusal("vector and 128-bit registers");
  }
  const auto [known, is_new] = registers_.try_emplace({&variable, name});
  if (is_new) known->second = builder_.new_register(variable.type.is_wide());
  return known->second;
}

std::optional<uint32_t> Frame::kernel_parameter(const ptx::Variable& variable) const {
  if (!function_.is_kernel) return std::nullopt;
  for (std::size_t i = 0; i < function_.parameters.size(); ++i) {
    if (&function_.parameters[i] == &variable) return parameter_layout(function_).offsets[i];
  }
  return std::nullopt;
}

Operand Frame::address_of(const ptx::Variable& variable) {
  if (const auto offset = kernel_parameter(variable)) {
    return builder_.launch_constant(LaunchConstant::Kind::parameter_address, *offset, types::b64);
  }
  if (variable.space == Space::shared) {
    return builder_.array_address(variable, variable_name(variable.name));
  }
  if (variable.space == Space::local || variable.space == Space::param) {
    return builder_.array_address(variable, function_name(function_.name));
  }
  const auto known = module_.addresses.find(variable.name);
  if (known == module_.addresses.end()) {
    throw Refusal(fmt::format("`{}`, which another file defines", variable_name(variable.name)));
  }
  return builder_.constant(known->second, true);
}

const Pieces& Frame::pieces_of(const ptx::Variable& variable) {
  if (variable.size > largest_argument) throw Refusal("a function argument of more than 32 KiB");
  const auto [known, is_new] = pieces_.try_emplace(&variable);
  if (is_new) {
    const bool one_wide = !variable.is_array && variable.size == 8;
    for (uint64_t at = 0; at < variable.size; at += one_wide ? 8 : 4) {
      known->second.push_back(builder_.new_register(one_wide));
    }
  }
  return known->second;
}

void Frame::bind(const ptx::Variable& parameter, Pieces pieces) {
  uint64_t bytes = 0;
  for (const Operand piece : pieces) bytes += builder_.is_wide(piece) ? 8 : 4;
  if (parameter.space != Space::param || bytes < parameter.size) {
    throw Refusal("a call whose arguments are not passed as declared");
  }
  pieces_[&parameter] = std::move(pieces);
}

void Frame::copy_to_local(const ptx::Variable& parameter) {
  Instruction store;
  store.op = Op::store;
  store.space = Space::local;
  store.type.size = parameter.alignment >= 4 && parameter.size % 4 == 0 ? 4 : 1;
  store.source_count = 2;
  store.sources[0] = address_of(parameter);
  for (uint64_t at = 0; at < parameter.size; at += store.type.size) {
    store.sources[1] = read_piece(parameter, at, store.type);
    store.offset = static_cast<std::int32_t>(at);
    builder_.emit(store);
  }
}

Operand Frame::read_piece(const ptx::Variable& variable, uint64_t offset, Type type) {
  require_inside(variable, offset, type);
  const Pieces& pieces = pieces_of(variable);
  Operand word = pieces[0];
  if (builder_.is_wide(word)) {
    if (type.is_wide()) return word;
    word = offset < 4 ? resize(builder_, word, false, false) : high_word(builder_, word);
  } else {
    word = pieces[offset / 4];
    if (type.is_wide()) return join_words(builder_, word, pieces[offset / 4 + 1]);
  }
  if (offset % 4 != 0) {
    word = builder_.apply(lanewise([](uint32_t a, uint32_t bits) { return a >> (bits & 31); }),
                          word, builder_.constant(offset % 4 * 8, false));
  }
  return extend_narrow(builder_, word, type);
}

void Frame::write_piece(const ptx::Variable& variable, uint64_t offset, Type type, Operand value) {
  require_inside(variable, offset, type);
  const Pieces& pieces = pieces_of(variable);
  if (builder_.is_wide(pieces[0])) {
    builder_.assign(pieces[0], value, Work::none);
    return;
  }
  const Operand word = pieces[offset / 4];
  if (type.is_wide()) {
    builder_.assign(pieces[offset / 4 + 1], high_word(builder_, value), Work::none);
    value = resize(builder_, value, false, false);
  } else if (type.size < 4 && variable.size > type.size) {
    const uint32_t field = ((1U << (type.size * 8)) - 1) << (offset % 4 * 8);
    const auto insert = [](uint32_t old, uint32_t part, uint32_t mask) {
      return (old & ~mask) | ((part * (mask & (0 - mask))) & mask);
    };
    value = builder_.apply(lanewise(insert), word, value, builder_.constant(field, false));
  }
  builder_.assign(word, value, Work::none);
}

Operand extend_narrow(KernelBuilder& builder, Operand value, Type type) {
  if (type.size > 2) return value;
  const Operand unused_bits = builder.constant(32 - type.size * 8, false);
  const auto with_sign = [](uint32_t a, uint32_t n) {
    return static_cast<std::int32_t>(a << (n & 31)) >> (n & 31);
  };
  const auto with_zeros = [](uint32_t a, uint32_t n) { return a << (n & 31) >> (n & 31); };
  return builder.apply(type.is_signed() ? lanewise(with_sign) : lanewise(with_zeros), value,
                       unused_bits);
}

Operand resize(KernelBuilder& builder, Operand value, bool wide, bool is_signed) {
  if (builder.is_wide(value) == wide) return value;
  if (!wide) return builder.apply(lanewise([](uint64_t a) { return uint32_t(a); }), value);
  return builder.apply(is_signed ? lanewise([](std::int32_t a) { return std::int64_t{a}; })
                                 : lanewise([](uint32_t a) { return uint64_t{a}; }),
                       value);
}

Operand join_words(KernelBuilder& builder, Operand low, Operand high) {
  return builder.apply(lanewise([](uint32_t a, uint32_t b) { return a | uint64_t{b} << 32; }), low,
                       high);
}

Operand high_word(KernelBuilder& builder, Operand value) {
  return builder.apply(lanewise([](uint64_t a) { return uint32_t(a >> 32); }), value);
}

}  // namespace gpulab::sim
