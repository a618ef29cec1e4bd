#include "simulator/engine/access_pattern.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace gpulab::sim {
namespace {

constexpr int octet = 8;

template <class T>
[[gnu::always_inline]] inline bool repeats(const AccessPattern& pattern, const T* addresses,
                                           std::uint64_t& lowest) {
  const int first = first_lane(pattern.lanes);
  if (addresses[first] < pattern.offsets[first]) return false;
  const T base = addresses[first] - pattern.offsets[first];
  T difference = 0;
  if (pattern.lanes == all_lanes) {
#pragma omp simd reduction(| : difference)
    for (int lane = 0; lane < warp_size; ++lane) {
      difference |= (addresses[lane] - base) ^ pattern.offsets[lane];
    }
  } else {
    for (const int lane : LanesOf(pattern.lanes)) {
      difference |= (addresses[lane] - base) ^ pattern.offsets[lane];
    }
  }
  lowest = base;
  return difference == 0;
}

[[gnu::always_inline]] inline void find_shape(AccessPattern& pattern) {
  const auto& offsets = pattern.offsets;
  std::uint32_t off_stride = 0;
  std::uint32_t bits = 0;
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
    off_stride |= offsets[lane] ^ (lane * offsets[1]);
    bits |= offsets[lane];
  }
  std::uint32_t off_octet = offsets[1] - offsets[0] == 4 || offsets[1] == offsets[0] ? 0 : 1;
  for (int start = 0; start < warp_size && off_octet == 0; start += octet) {
    for (std::uint32_t i = 0; i < octet; ++i) {
      off_octet |= offsets[start + i] ^ (offsets[start] + i * (offsets[1] - offsets[0]));
    }
  }
  pattern.offset_bits = bits;
  pattern.stride = off_stride == 0 ? offsets[1] : AccessPattern::irregular;
  pattern.octet_stride = off_octet == 0 ? offsets[1] - offsets[0] : AccessPattern::irregular;
}

template <class T>
[[gnu::always_inline]] inline bool fit(AccessPattern& pattern, const T* addresses, LaneMask lanes,
                                       std::uint64_t& lowest) {
  if (pattern.lanes == lanes && repeats(pattern, addresses, lowest)) return true;
  T low = std::numeric_limits<T>::max();
  T high = 0;
  for (const int lane : LanesOf(lanes)) {
    low = std::min(low, addresses[lane]);
    high = std::max(high, addresses[lane]);
  }
  if (high - low >= AccessPattern::irregular) return false;
  for (int lane = 0; lane < warp_size; ++lane) {
    const std::uint32_t active = 0 - ((lanes >> lane) & 1);
    pattern.offsets[lane] = static_cast<std::uint32_t>(addresses[lane] - low) & active;
  }
  pattern.lanes = lanes;
  pattern.span = static_cast<std::uint32_t>(high - low);
  ++pattern.version;
  find_shape(pattern);
  lowest = low;
  return true;
}

template <class T>
[[gnu::always_inline]] inline T value_at(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Writes a register in whole vectors: the next instruction reads it so, and a processor cannot
/// forward several narrow stores to one wide load.
template <class T>
[[gnu::always_inline]] inline void gather_as(T* into, const std::byte* base,
                                             const AccessPattern& pattern) {
  using Vector [[gnu::vector_size(32)]] = T;
  constexpr int width = sizeof(Vector) / sizeof(T);
  auto* vectors = reinterpret_cast<Vector*>(into);
  const auto address = [&](int lane) { return base + pattern.offsets[lane]; };
  if (pattern.stride == sizeof(T) || pattern.octet_stride == sizeof(T)) {
    for (int lane = 0; lane < warp_size; lane += width) {
      Vector values;
      std::memcpy(&values, address(lane), sizeof values);
      *vectors++ = values;
    }
  } else if (pattern.octet_stride == 0) {
    for (int lane = 0; lane < warp_size; lane += width) {
      *vectors++ = Vector{} + value_at<T>(address(lane));
    }
  } else {
    for (int lane = 0; lane < warp_size; lane += width) {
      Vector values{};
      for (int i = 0; i < width; ++i) values[i] = value_at<T>(address(lane + i));
      *vectors++ = values;
    }
  }
}

}  // namespace

GPULAB_VECTORISED bool fit_pattern(AccessPattern& pattern, const void* addresses, bool wide,
                                   LaneMask lanes, std::uint64_t& lowest) {
  return wide ? fit(pattern, static_cast<const std::uint64_t*>(addresses), lanes, lowest)
              : fit(pattern, static_cast<const std::uint32_t*>(addresses), lanes, lowest);
}

GPULAB_VECTORISED void gather(void* into, const std::byte* base, const AccessPattern& pattern,
                              bool wide) {
  if (wide) {
    gather_as(static_cast<std::uint64_t*>(into), base, pattern);
  } else {
    gather_as(static_cast<std::uint32_t*>(into), base, pattern);
  }
}

}  // namespace gpulab::sim
