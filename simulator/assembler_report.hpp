// What `ptxas -v` says of a kernel.
#pragma once

namespace gpulab::sim {

struct AssemblerReport {
  int registers = 32;  ///< A thread.
  /// Of the spill instructions in its code, each counted once.
  int spill_store_bytes = 0;
  int spill_load_bytes = 0;
};

}  // namespace gpulab::sim
