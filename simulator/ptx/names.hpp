// Mangled names as a person would write them.
#pragma once

#include <string>

namespace gpulab::sim {

/// `_Z4scanILi8EEvPi` gives `scan<8>`: no return type, parameters or anonymous namespace.
std::string function_name(const std::string& mangled);

/// `_ZZ4scanPiE4tile` gives `tile`.
std::string variable_name(const std::string& mangled);

}  // namespace gpulab::sim
