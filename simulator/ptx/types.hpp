// PTX's fundamental types and state spaces.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace gpulab::sim {

struct Type {
  enum class Kind : std::uint8_t {
    bits,
    unsigned_int,
    signed_int,
    floating,
    half,
    bfloat,
    predicate
  };

  Kind kind = Kind::bits;
  std::uint8_t size = 4;  ///< In bytes.

  [[nodiscard]] bool is_signed() const { return kind == Kind::signed_int; }
  [[nodiscard]] bool is_float() const { return kind == Kind::floating; }
  /// Either 16-bit format. With a size of 4 it is a pair.
  [[nodiscard]] bool is_half() const { return kind == Kind::half || kind == Kind::bfloat; }
  [[nodiscard]] bool is_integer() const { return kind <= Kind::signed_int; }
  /// Registers have 32 or 64 bits a lane; narrower values and predicates take 32.
  [[nodiscard]] bool is_wide() const { return size == 8; }
  bool operator==(const Type&) const = default;
};

namespace types {
inline constexpr Type b32{Type::Kind::bits, 4};
inline constexpr Type b64{Type::Kind::bits, 8};
inline constexpr Type s32{Type::Kind::signed_int, 4};
inline constexpr Type f32{Type::Kind::floating, 4};
inline constexpr Type f64{Type::Kind::floating, 8};
inline constexpr Type pred{Type::Kind::predicate, 4};
}  // namespace types

/// An array as the source declares it. Only a -G build tells; otherwise this is empty.
struct Shape {
  std::uint32_t element_bytes = 0;
  std::vector<std::uint32_t> extents;

  [[nodiscard]] std::uint64_t bytes() const {
    std::uint64_t product = element_bytes;
    for (const std::uint32_t extent : extents) product *= extent;
    return product;
  }
};

enum class Space : std::uint8_t { generic, global, constant, shared, local, param, reg };

/// Names are given without their dot: "u32", "shared".
std::optional<Type> type_named(std::string_view name);
std::optional<Space> space_named(std::string_view name);

}  // namespace gpulab::sim
