#include "simulator/ptx/half.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gpulab::sim {

using std::uint32_t;
using std::uint64_t;

float HalfFormat::value_of(uint32_t bits) const {
  if (is_bfloat) return std::bit_cast<float>(bits << 16);
  const uint32_t sign = (bits & 0x8000) << 16;
  const uint32_t magnitude = (bits & 0x7FFF) << 13;
  if ((bits & infinity()) == infinity()) return std::bit_cast<float>(sign | magnitude | 0x7F800000);
  return std::bit_cast<float>(sign | magnitude) * 0x1p112F;
}

uint32_t HalfFormat::bits_of(double value, Rounding rounding) const {
  if (std::isnan(value)) return 0x7FFF;
  const uint32_t sign = std::signbit(value) ? 0x8000 : 0;
  if (value == 0) return sign;
  if (std::isinf(value)) return sign | infinity();

  constexpr uint64_t leading_one = uint64_t{1} << 52;
  const auto bits = std::bit_cast<uint64_t>(std::fabs(value));
  const uint64_t significand = (bits % leading_one) | leading_one;
  const int exponent = static_cast<int>(bits >> 52) - 1023 + bias();
  const int dropped = std::min(52 - fraction_bits() + std::max(0, 1 - exponent), 63);
  const uint64_t unit = uint64_t{1} << dropped;
  const uint64_t rest = significand % unit;
  uint32_t magnitude = (std::max(0, exponent - 1) << fraction_bits()) + (significand >> dropped);

  const bool away = rounding == (sign != 0 ? Rounding::down : Rounding::up);
  if (rounding == Rounding::nearest ? rest + magnitude % 2 > unit / 2 : away && rest != 0) {
    ++magnitude;
  }
  return sign | std::min(magnitude, infinity() - (away || rounding == Rounding::nearest ? 0 : 1));
}

double sum_rounded_to_odd(double a, double b) {
  const double sum = a + b;
  const double share_of_b = sum - a;
  const double error = (a - (sum - share_of_b)) + (b - share_of_b);
  const auto bits = std::bit_cast<uint64_t>(sum);
  if (error == 0 || !std::isfinite(sum)) return sum;
  return std::bit_cast<double>((bits - ((error < 0) != (sum < 0) ? 1 : 0)) | 1);
}

}  // namespace gpulab::sim
