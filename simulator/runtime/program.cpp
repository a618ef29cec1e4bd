#include "simulator/runtime/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "simulator/ptx/builder.hpp"
#include "simulator/ptx/call_graph.hpp"
#include "simulator/ptx/names.hpp"
#include "simulator/ptx/parser.hpp"

namespace gpulab::sim {
namespace {

// For a kernel that ptxas said nothing about. It allows full occupancy.

ptx::Module parse_or_refuse(std::string_view text) {
  try {
    return ptx::parse(text);
  } catch (const ptx::SyntaxError& error) {
    throw Refusal(fmt::format("what the compiler made of this program ({})", error.what()));
  }
}

bool replaces(const ptx::Module& replacement, const ptx::Module& original) {
  return std::ranges::any_of(original.functions, [&](const auto& entry) {
    return entry.second.is_kernel && replacement.functions.contains(entry.first);
  });
}

void initialise(const LinkedModule& module, const ptx::Variable& variable, std::byte* bytes) {
  std::memset(bytes, 0, variable.size);
  for (const ptx::Initializer& initial : variable.initial) {
    std::uint64_t value = literal_bits(initial.value, variable.type);
    const std::string& name = initial.value.name;
    if (module.syntax.functions.contains(name)) value += function_address(name);
    const auto symbol = module.addresses.find(name);
    if (symbol != module.addresses.end()) value += symbol->second;
    if (initial.byte >= 0) value >>= 8 * initial.byte;
    std::memcpy(bytes, &value, std::min<std::size_t>(variable.type.size, sizeof value));
    bytes += variable.type.size;
  }
}

}  // namespace

Program::Program(Device::Core& device, ProgramInfo info)
    : device_(device), info_(std::move(info)), host_(info_) {}

void Program::allocate_variables(LinkedModule& module) {
  for (const ptx::Variable& variable : module.syntax.variables) {
    const bool is_constant = variable.space == Space::constant;
    if (variable.is_extern || !(is_constant || variable.space == Space::global)) continue;
    Allocation* allocation = device_.memory.allocate(
        is_constant ? Allocation::Kind::constant : Allocation::Kind::variable, variable.size);
    if (allocation == nullptr) {
      throw Refusal(fmt::format("a variable as large as `{}`", variable_name(variable.name)));
    }
    allocation->name = variable_name(variable.name);
    module.addresses[variable.name] = allocation->address;
  }
}

void Program::initialise_variables(const LinkedModule& module) {
  for (const ptx::Variable& variable : module.syntax.variables) {
    const auto found = module.addresses.find(variable.name);
    if (found == module.addresses.end() || variable.is_extern) continue;
    Allocation& allocation = *device_.memory.near(found->second);
    if (allocation.size == variable.size) initialise(module, variable, allocation.storage.get());
  }
}

void Program::reset(bool keep_kernel_attributes) {
  for (const LinkedModule& module : modules_) initialise_variables(module);
  if (keep_kernel_attributes) return;
  set_stack_limit(default_stack_limit);
  device_.state.heap.limit = DeviceHeap(device_.memory).limit;
  for (KernelEntry& entry : kernels_) entry.dynamic_shared_limit.reset();
}

std::size_t Program::load_module(std::string_view ptx_text) {
  LinkedModule module;
  module.syntax = parse_or_refuse(ptx_text);
  if (!info_.replacement_ptx.empty()) {
    ptx::Module replacement = parse_or_refuse(info_.replacement_ptx);
    if (replaces(replacement, module.syntax)) module.syntax = std::move(replacement);
  }
  for (auto& [index, file] : module.syntax.files) {
    file = info_.user_path(file);
    if (host_.is_library_file(file)) module.library_files.insert(index);
  }
  allocate_variables(module);
  initialise_variables(module);
  modules_.push_back(std::move(module));
  return modules_.size() - 1;
}

std::optional<std::size_t> Program::find_kernel(std::size_t module, const std::string& name) {
  if (module >= modules_.size()) return std::nullopt;
  const auto& functions = modules_[module].syntax.functions;
  const auto found = functions.find(name);
  if (found == functions.end() || !found->second.is_kernel || found->second.scopes.empty()) {
    return std::nullopt;
  }
  std::uint64_t bytes = 0;
  for (const ptx::Variable& parameter : found->second.parameters) {
    bytes += parameter.size + parameter.alignment - 1;
  }
  if (bytes > 2 * Device::Core::most_parameter_bytes) return std::nullopt;
  kernels_.push_back({&modules_[module], &found->second, parameter_layout(found->second), {}, {}});
  return kernels_.size() - 1;
}

Allocation* Program::find_variable(std::size_t module, const std::string& name) const {
  if (module >= modules_.size()) return nullptr;
  const auto found = modules_[module].addresses.find(name);
  return found == modules_[module].addresses.end() ? nullptr : device_.memory.near(found->second);
}

void Program::set_stack_limit(std::uint64_t bytes) {
  if (std::exchange(stack_limit_, bytes) == bytes) return;
  for (KernelEntry& entry : kernels_) entry.loaded.reset();
}

KernelEntry* Program::kernel(std::size_t number) {
  return number < kernels_.size() ? &kernels_[number] : nullptr;
}

LoadedKernel& Program::load(KernelEntry& entry) const {
  if (!entry.loaded) {
    const auto known = info_.assembled.find(entry.function->name);
    entry.loaded = {decode_kernel(*entry.module, *entry.function, stack_limit_),
                    known == info_.assembled.end() ? AssemblerReport() : known->second,
                    {}};
  }
  return *entry.loaded;
}

}  // namespace gpulab::sim
