// Proves that no iteration touches an element that another writes.
#pragma once

#include "offload/convert/effects.hpp"

namespace gpulab::offload {

/// Adds to the assumptions what the proof needs, such as rows that are long enough. Throws a
/// Refusal where there is no proof. Different inputs are taken to lie apart: see footprint.hpp.
void require_independence(Effects& effects, const Program& program);

}  // namespace gpulab::offload
