// The operands of every probe: all pairs of 32 edge values, then seeded random ones.
#pragma once

#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

constexpr int edge_count = 32;
constexpr int edge_threads = edge_count * edge_count;
constexpr int thread_count = 2 * edge_threads;

/// One thread's operands: three of each kind. Floats are held as their bits.
struct Operands {
  uint16_t i16[3], f16[3], bf16[3];
  uint32_t i32[3], f32[3], f16x2[3], bf16x2[3];
  uint32_t count[3];  ///< Shifts and bit positions, up to 255.
  uint32_t tame[3];   ///< fp32 within (-pi, pi), where fast functions have their error bounds.
  uint64_t i64[3], f64[3];
};

inline uint64_t integer_operand(int bits, int edge, std::mt19937_64& random) {
  if (edge < 0) {
    const uint64_t value = random();
    const uint64_t shortened = value >> (64 - bits) >> (value % 3 == 0 ? random() % bits : 0);
    return random() % 2 == 0 ? shortened : ~shortened;
  }
  const uint64_t top = 1ULL << (bits - 1);
  const uint64_t half = 1ULL << (bits / 2);
  const uint64_t edges[] = {0,       1,        2,        7,    127,    128,      255,     256,
                            top / 2, half - 1, half / 2, half, 0x8000, 0x800000, top - 2, top - 1};
  return edge % 2 == 0 ? edges[edge / 2] : ~edges[edge / 2];
}

inline uint64_t float_operand(int exponent_bits, int fraction_bits, int edge,
                              std::mt19937_64& random) {
  const uint64_t unit = 1ULL << fraction_bits;
  const uint64_t infinity = ((1ULL << exponent_bits) - 1) * unit;
  const uint64_t one = infinity / unit / 2 * unit;
  const uint64_t sign = infinity + unit;
  if (edge >= 0) {
    const uint64_t large = one + (exponent_bits == 5 ? 7 : 31) * unit;
    const uint64_t larger = one + (exponent_bits == 5 ? 15 : 63) * unit;
    // clang-format off
    const uint64_t edges[] = {
        0, 1, unit - 1, unit, one - unit, one - 1, one, one + 1, one + unit / 2,
        one + unit + unit / 4, large, larger, infinity - 1, infinity, infinity + 1,
        infinity + unit / 2 + 5};
    // clang-format on
    return edges[edge / 2] | (edge % 2 * sign);
  }
  // Short fractions give exact results and ties.
  uint64_t value = random() % unit;
  if (random() % 3 == 0) value &= ~0ULL << (random() % fraction_bits);
  const uint64_t exponents[] = {one - 3 * unit + random() % 7 * unit,
                                one - 3 * unit + random() % 7 * unit,
                                one + random() % 66 * unit,
                                one - random() % 160 * unit,
                                random() % 4 * unit,
                                random() * unit};
  value |= exponents[random() % 6] & infinity;
  return value | (random() % 2 * sign);
}

inline std::vector<Operands> make_operands() {
  std::mt19937_64 random(1);
  std::vector<Operands> all(thread_count);
  for (int thread = 0; thread < thread_count; ++thread) {
    Operands& in = all[thread];
    const int row = thread / edge_count;
    const int edges[] = {thread, row + 5 * thread + 3, 7 * row + 11 * thread + row * thread / 3};
    for (int k = 0; k < 3; ++k) {
      const int edge = thread < edge_threads ? edges[k] % edge_count : -1;
      in.i16[k] = integer_operand(16, edge, random);
      in.i32[k] = integer_operand(32, edge, random);
      in.i64[k] = integer_operand(64, edge, random);
      in.f16[k] = float_operand(5, 10, edge, random);
      in.bf16[k] = float_operand(8, 7, edge, random);
      in.f32[k] = float_operand(8, 23, edge, random);
      in.f64[k] = float_operand(11, 52, edge, random);
      in.f16x2[k] = in.f16[k] << 16 | float_operand(5, 10, -1, random);
      in.bf16x2[k] = in.bf16[k] << 16 | float_operand(8, 7, -1, random);
      const uint32_t counts[] = {0, 1, 15, 16, 31, 32, 33, 63, 64, 65, 255};
      in.count[k] = edge >= 0 && edge < 11 ? counts[edge] : random() % 70;
      const float tame = static_cast<float>(static_cast<int>(random() % 628000) - 314000) / 1e5F;
      std::memcpy(&in.tame[k], &tame, sizeof tame);
    }
  }
  return all;
}
