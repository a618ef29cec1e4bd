// From a sequential program to its plan.
#pragma once

#include "offload/convert/porting.hpp"
#include "offload/plan.hpp"

namespace gpulab::offload {

/// Throws if the text does not compile.
Plan convert(const std::string& text, Language language,
             const std::vector<std::string>& definitions, const ParseOptions& options);

}  // namespace gpulab::offload
