// Tells a racy read that cannot do harm from one that can.
#pragma once

#include <cstdint>

#include "simulator/ptx/kernel.hpp"

namespace gpulab::sim {

/// A CAS, minimum or maximum: each looks at the value again, so a stale guess costs only time.
bool rechecks_value(const Instruction& instruction);

/// Whether what the load reads only ever seeds or guards such atomics. It races with `rival`.
bool only_steers_atomics(const Kernel& kernel, std::uint32_t load, const Instruction& rival);

}  // namespace gpulab::sim
