#include "autograder/compile/toolchain.hpp"

#include "autograder/compile/build_settings.hpp"

namespace gpulab {

Toolchain configured_toolchain() { return build_settings().toolchain; }

}  // namespace gpulab
