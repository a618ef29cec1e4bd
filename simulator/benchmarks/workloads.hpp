// Runs the kernels of kernels.cu on a simulated device in this process.
#pragma once

#include <cstdint>
#include <string>

namespace gpulab::bench {

struct Workload {
  std::string kernel;
  int size = 0;                    ///< Threads, or the side of a square of them.
  std::uint32_t thread_bytes = 4;  ///< Of each array.
  int inputs = 0;                  ///< How many of the two it reads.
  bool is_square = false;
};

struct Measurement {
  double seconds = 0;  ///< What `gpulab run` reports as `simulation_seconds`.
  double cpu_seconds = 0;
  double instructions = 0;
  double device_bytes = 0;
  double peak_bytes = 0;  ///< Resident in this process, beyond what was before.
};

/// On a fresh device, as a program's first launch. Throws if there is a finding.
Measurement simulate(const Workload& workload, bool checks, unsigned host_threads);

}  // namespace gpulab::bench
