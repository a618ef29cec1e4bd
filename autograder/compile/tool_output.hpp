// Reads what compilers and linkers print.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "simulator/assembler_report.hpp"

namespace gpulab {

/// "13.0.88" from `nvcc --version`; empty if it is not there.
std::string nvcc_version_in(std::string_view output);

/// By mangled kernel name, from `ptxas -v`.
std::map<std::string, sim::AssemblerReport> assembler_reports_in(std::string_view output);

/// The warnings and errors alone.
std::string without_statistics(std::string_view output);

/// What in a file, by nvcc's complaints, needs device code of other files; empty if nothing does.
std::string need_for_device_linking_in(std::string_view output);

/// The files that a make rule depends on.
std::vector<std::string> dependencies_in(std::string_view rule);

struct UndefinedSymbol {
  std::string name;
  std::string file;  ///< Where it is used; empty if the linker does not say.
  int line = 0;
};

/// Each symbol once, at its first use.
std::vector<UndefinedSymbol> undefined_symbols_in(std::string_view output);

/// Whether the name belongs to the CUDA runtime, the driver or one of NVIDIA's libraries.
bool is_toolkit_symbol(std::string_view name);

}  // namespace gpulab
