#include "simulator/engine/lanes.hpp"

#include "simulator/engine/lane_vectors.hpp"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace gpulab::sim {

GPULAB_VECTORISED void blend(void* into, const void* from, LaneMask lanes, bool wide) {
  vectors::blend(into, from, lanes, wide);
}

GPULAB_VECTORISED void fill_lanes(void* into, std::uint64_t value, LaneMask lanes, bool wide) {
  if (wide) {
    vectors::write_lanes<std::uint64_t>(into, lanes, [=](int) { return value; });
  } else {
    vectors::write_lanes<std::uint32_t>(into, lanes, [=](int) { return value; });
  }
}

LaneMask true_lanes(const void* predicate) {
#ifdef __x86_64__
  const auto* quads = static_cast<const __m128i*>(predicate);
  const auto sixteen = [](const __m128i* from) -> LaneMask {
    const __m128i low = _mm_packs_epi32(_mm_loadu_si128(from), _mm_loadu_si128(from + 1));
    const __m128i high = _mm_packs_epi32(_mm_loadu_si128(from + 2), _mm_loadu_si128(from + 3));
    return _mm_movemask_epi8(_mm_packs_epi16(low, high));
  };
  return sixteen(quads) | sixteen(quads + 4) << 16;
#else
  const auto* values = static_cast<const std::uint32_t*>(predicate);
  LaneMask lanes = 0;
  for (int lane = 0; lane < warp_size; ++lane) lanes |= values[lane] & lane_bit(lane);
  return lanes;
#endif
}

}  // namespace gpulab::sim
