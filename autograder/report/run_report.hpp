// What `gpulab run` finds out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "simulator/device.hpp"

namespace gpulab {

struct RunReport {
  std::string backend;  ///< Where the program ran last: "sim" or "gpu".
  std::string device;
  std::string nvcc;
  std::optional<int> exit_code;  ///< The program's; nothing if it was never built.
  sim::Activity activity;        ///< Always the simulator's.
};

}  // namespace gpulab
