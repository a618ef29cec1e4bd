// Arrays stay on the device after a kernel. This finds where the host must have them back: before
// it uses them, and before their memory goes away.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "offload/convert/candidate.hpp"

namespace gpulab::offload {

/// Indices into the list of loops that become kernels.
using LoopSet = std::set<int>;

/// A statement that is needed if any of some loops is on the GPU.
struct Transfer {
  std::string code;
  LoopSet loops;
};

/// What must stand around one statement.
struct Transfers {
  std::vector<Transfer> before;
  std::vector<Transfer> after;
  std::vector<Transfer> at_end;      ///< Of a block, inside its braces.
  std::vector<Transfer> before_cpu;  ///< Of a loop that has a kernel, where it runs on the CPU.
};

std::map<const Node*, Transfers> plan_transfers(const std::vector<const Candidate*>& loops,
                                                const Program& program);

}  // namespace gpulab::offload
