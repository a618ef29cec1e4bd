// The modules, kernels and variables that a program has loaded onto a device.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "simulator/device_core.hpp"
#include "simulator/ptx/decoder.hpp"

namespace gpulab::sim {

struct KernelEntry {
  const LinkedModule* module = nullptr;
  const ptx::Function* function = nullptr;
  ParameterLayout parameters;
  std::optional<std::uint32_t> dynamic_shared_limit;  ///< Set by cudaFuncSetAttribute.
  std::optional<LoadedKernel> loaded;
};

class Program {
 public:
  Program(Device::Core& device, ProgramInfo info);

  [[nodiscard]] HostLines& host() { return host_; }

  /// Returns the module's number. Throws Refusal if it cannot be loaded.
  std::size_t load_module(std::string_view ptx_text);
  /// Returns the kernel's number.
  std::optional<std::size_t> find_kernel(std::size_t module, const std::string& name);
  [[nodiscard]] Allocation* find_variable(std::size_t module, const std::string& name) const;

  /// Gives every variable its first value again.
  void reset(bool keep_kernel_attributes);

  void set_stack_limit(std::uint64_t bytes);

  /// Null for a number that is no kernel's.
  KernelEntry* kernel(std::size_t number);
  /// Decodes it on first use.
  LoadedKernel& load(KernelEntry& entry) const;

 private:
  void allocate_variables(LinkedModule& module);
  void initialise_variables(const LinkedModule& module);

  Device::Core& device_;
  ProgramInfo info_;
  HostLines host_;
  std::deque<LinkedModule> modules_;
  std::deque<KernelEntry> kernels_;
  std::uint64_t stack_limit_ = default_stack_limit;
};

}  // namespace gpulab::sim
