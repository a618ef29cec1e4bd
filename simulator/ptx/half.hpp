// The two 16-bit float formats. Arithmetic on them is done in fp64 and rounded once.
#pragma once

#include <cstdint>

#include "simulator/ptx/kernel.hpp"

namespace gpulab::sim {

struct HalfFormat {
  bool is_bfloat = false;

  [[nodiscard]] int fraction_bits() const { return is_bfloat ? 7 : 10; }
  [[nodiscard]] int bias() const { return is_bfloat ? 127 : 15; }
  [[nodiscard]] std::uint32_t infinity() const { return is_bfloat ? 0x7F80 : 0x7C00; }

  /// Exact. Reads the low 16 bits.
  [[nodiscard]] float value_of(std::uint32_t bits) const;
  /// Every NaN becomes 0x7FFF.
  [[nodiscard]] std::uint32_t bits_of(double value, Rounding rounding = Rounding::nearest) const;
};

inline HalfFormat format_of(Type type) { return {type.kind == Type::Kind::bfloat}; }

/// `a + b`, made odd if it is inexact, so that rounding it again is like rounding the exact sum.
double sum_rounded_to_odd(double a, double b);

}  // namespace gpulab::sim
