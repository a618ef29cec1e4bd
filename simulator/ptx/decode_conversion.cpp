// `cvt` between integers and floats of every width.
#include <algorithm>
#include <cmath>
#include <limits>

#include "simulator/ptx/decoding.hpp"

namespace gpulab::sim {
namespace {

using std::int64_t;
using std::uint64_t;

/// Clamps a value of type `from` into the range of `to`. The result is 64 bits wide.
Operand clamp_to(Decoding& in, Operand value, Type from, Type to) {
  KernelBuilder& builder = in.builder();
  const uint64_t highest = ~uint64_t{0} >> (64 - to.size * 8 + (to.is_signed() ? 1 : 0));
  value = resize(builder, value, true, from.is_signed());
  if (!from.is_signed()) {
    return in.apply([](uint64_t a, uint64_t most) { return std::min(a, most); }, value,
                    builder.constant(highest, true));
  }
  const uint64_t highest_signed = std::min<uint64_t>(highest, std::numeric_limits<int64_t>::max());
  const auto clamp = [](int64_t a, int64_t least, int64_t most) {
    return std::max(least, std::min(a, most));
  };
  return in.apply(clamp, value, builder.constant(to.is_signed() ? ~highest : 0, true),
                  builder.constant(highest_signed, true));
}

Operand fit(Decoding& in, Operand value, Type from, Type to) {
  return extend_narrow(in.builder(), resize(in.builder(), value, to.is_wide(), from.is_signed()),
                       to);
}

std::optional<LaneOp> take_rounding_to_integer(Decoding& in, Type type) {
  const auto nearest = []<class T>(T) { return lanewise([](T a) { return std::nearbyint(a); }); };
  const auto zero = []<class T>(T) { return lanewise([](T a) { return std::trunc(a); }); };
  const auto down = []<class T>(T) { return lanewise([](T a) { return std::floor(a); }); };
  const auto up = []<class T>(T) { return lanewise([](T a) { return std::ceil(a); }); };
  return in.take_one_of<LaneOp>({{"rni", for_float(type, nearest)},
                                 {"rzi", for_float(type, zero)},
                                 {"rmi", for_float(type, down)},
                                 {"rpi", for_float(type, up)}});
}

/// Saturates. NaN gives 0 from fp32 to 32 bits, and else the top bit alone, as the hardware does.
template <class To, class From>
To to_integer(From whole) {
  using Limits = std::numeric_limits<To>;
  if (whole != whole) {
    return sizeof(To) == 4 && sizeof(From) == 4 ? 0 : static_cast<To>(1ULL << (sizeof(To) * 8 - 1));
  }
  if (whole <= static_cast<From>(Limits::min())) return Limits::min();
  if (whole >= static_cast<From>(Limits::max())) return Limits::max();
  return static_cast<To>(whole);
}

Operand float_to_integer(Decoding& in, Operand value, Type from, Type to) {
  in.take("sat");
  value = in.builder().apply(in.require(take_rounding_to_integer(in, from)), value);
  const auto pick = [&]<class From>(From) {
    return for_integer(
        to, []<class To>(To) { return lanewise([](From a) { return to_integer<To>(a); }); });
  };
  value = in.builder().apply(for_float(from, pick), value);
  if (to.size >= 4) return value;
  const Type converted{to.kind, 4};
  return fit(in, clamp_to(in, value, converted, to), converted, to);
}

Operand to_float(Decoding& in, Operand value, Type from, Type to) {
  if (from == to) {
    const auto to_whole = take_rounding_to_integer(in, from);
    return to_whole ? in.builder().apply(*to_whole, value) : value;
  }
  const auto pick = [&]<class From>(From) {
    return for_float(
        to, []<class To>(To) { return lanewise([](From a) { return static_cast<To>(a); }); });
  };
  value =
      in.builder().apply(from.is_float() ? for_float(from, pick) : for_integer(from, pick), value);
  in.builder().round_last(in.take_rounding().value_or(Rounding::nearest));
  return value;
}

void decode_convert(Decoding& in) {
  const Type to = in.take_type();
  const Type from = in.take_type();
  const bool flushes = in.take("ftz");
  Operand value = in.source(1, from);
  if (flushes && from == types::f32) value = flush_subnormal(in, value, from);

  Work work = Work::convert;
  if (to.is_float()) {
    value = to_float(in, value, from, to);
    if (flushes && to == types::f32) value = flush_subnormal(in, value, to);
    if (in.take("sat")) value = saturate(in, value, to);
  } else if (from.is_float()) {
    value = float_to_integer(in, value, from, to);
  } else {
    if (in.take("sat")) value = clamp_to(in, value, from, to);
    value = fit(in, value, from, to);
    work = std::min(from.size, to.size) < 4 ? Work::integer : Work::none;
  }
  in.result(value, to, work);
}

}  // namespace

const Decoders& conversion_decoders() {
  static const Decoders decoders = {{"cvt", decode_convert}};
  return decoders;
}

}  // namespace gpulab::sim
