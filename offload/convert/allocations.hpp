// Follows pointers back to where their memory was allocated, across calls.
#pragma once

#include <optional>

#include "offload/convert/polynomial.hpp"
#include "offload/convert/variables.hpp"

namespace gpulab::offload {

/// How many elements the array has, in terms that are valid at `statement`.
std::optional<Polynomial> length_of(const Path& array, const Node& statement,
                                    const Program& program);

/// Whether the memory of the two can never overlap. For a pointer, that is what it points to.
bool are_distinct(const Path& one, const Path& another);

}  // namespace gpulab::offload
