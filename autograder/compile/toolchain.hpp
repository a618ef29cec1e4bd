// The compilers and libraries that CMake found, which gpulab uses to build students' files.
#pragma once

#include <string>
#include <vector>

#include "autograder/system/files.hpp"

namespace gpulab {

struct Toolchain {
  fs::path source_root;  ///< Holds common/ and the judge and harness headers.
  fs::path cache_folder;
  fs::path nvcc;
  fs::path nvcc_host_compiler;  ///< Older than the next, where nvcc refuses that one.
  fs::path host_compiler;
  std::vector<fs::path> cuda_include_folders;
  fs::path cuda_runtime;  ///< NVIDIA's.
  fs::path simulator_runtime;
  fs::path harness;
};

Toolchain configured_toolchain();
std::string gpulab_version();

}  // namespace gpulab
