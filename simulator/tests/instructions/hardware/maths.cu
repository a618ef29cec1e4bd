// The device maths library, which is also built with -use_fast_math and -DFAST.
#include "probe.cuh"

// The CUDA Programming Guide bounds each function's error in units in the last place. The GPU and
// the simulator run the same code on different seeds from `.approx` instructions, and may err in
// opposite directions, so they may be twice that apart.
#define ULPS32_0 0
#define ULPS32_1 0x2p-23
#define ULPS32_2 0x4p-23
#define ULPS32_3 0x6p-23
#define ULPS32_4 0x8p-23
#define ULPS32_6 0xCp-23
#define ULPS64_0 0
#define ULPS64_1 0x2p-52
#define ULPS64_2 0x4p-52
#define ULPS64_5 0xAp-52
#define ULPS64_10 0x14p-52
#define BOUNDED(name, relative, absolute, value) WITHIN(name, relative, absolute, value)
#define SINGLE(ulps, call) BOUNDED(#call, ULPS32_##ulps, 0x1p-148, call)
#define DOUBLE(ulps, call) BOUNDED(#call, ULPS64_##ulps, 0x1p-1073, call)

// clang-format off
__device__ void probe(Probes& out, const Operands& in) {
  const float a = __uint_as_float(in.f32[0]);
  const float b = __uint_as_float(in.f32[1]);
  const float t = __uint_as_float(in.tame[0]);
  const float u = __uint_as_float(in.tame[1]);
  SINGLE(2, a / b) SINGLE(1, sqrtf(a)) SINGLE(2, rsqrtf(a)) SINGLE(1, cbrtf(a))
  SINGLE(3, hypotf(a, b)) SINGLE(2, exp2f(a)) SINGLE(1, expm1f(a)) SINGLE(1, log1pf(a))
  SINGLE(2, asinf(a)) SINGLE(2, acosf(a)) SINGLE(2, atanf(a)) SINGLE(3, atan2f(t, u))
  SINGLE(3, sinhf(a)) SINGLE(2, coshf(a)) SINGLE(3, asinhf(a)) SINGLE(1, sinpif(a))
  SINGLE(2, erff(a)) SINGLE(4, erfcf(a)) SINGLE(2, erfinvf(a)) SINGLE(6, normcdff(t))
  SINGLE(6, tgammaf(t)) SINGLE(0, fmodf(t, u)) SINGLE(0, remainderf(t, u)) SINGLE(0, roundf(a))
  SINGLE(0, ldexpf(a, in.count[1])) SINGLE(0, fdimf(a, b)) SINGLE(0, float(llrintf(t * u)))
#ifdef FAST
  WITHIN("sinf(t)", 0, 0x1p-21, sinf(t)) WITHIN("cosf(t)", 0, 0x1p-21, cosf(t))
  WITHIN("expf(t)", 0x6p-23, 0, expf(t)) WITHIN("exp10f(t)", 0x12p-23, 0, exp10f(t))
  WITHIN("logf(a)", 0x4p-23, 0x1p-21, logf(a)) WITHIN("log2f(a)", 0x3p-23, 0x1p-22, log2f(a))
  WITHIN("powf(t, u)", 0x1p-18, 0, powf(t, u)) WITHIN("tanhf(a)", 0x1p-11, 0, tanhf(a))
#else
  SINGLE(2, sinf(a)) SINGLE(2, cosf(a)) SINGLE(4, tanf(a)) SINGLE(2, expf(a)) SINGLE(2, exp10f(a))
  SINGLE(1, logf(a)) SINGLE(1, log2f(a)) SINGLE(2, log10f(a)) SINGLE(4, powf(a, b))
  SINGLE(4, powf(t, u)) SINGLE(2, tanhf(a)) SINGLE(0, fmodf(a, b)) SINGLE(0, nextafterf(a, b))

  const double x = __longlong_as_double(in.f64[0]);
  const double y = __longlong_as_double(in.f64[1]);
  const double v = t;
  DOUBLE(1, rsqrt(x)) DOUBLE(1, cbrt(x)) DOUBLE(2, hypot(x, y)) DOUBLE(1, exp(x))
  DOUBLE(1, expm1(x)) DOUBLE(1, log(x)) DOUBLE(1, log10(x)) DOUBLE(1, log1p(x))
  DOUBLE(2, sin(x)) DOUBLE(2, cos(x)) DOUBLE(2, tan(x)) DOUBLE(2, asin(x)) DOUBLE(2, acos(x))
  DOUBLE(2, atan2(x, y)) DOUBLE(2, sinh(x)) DOUBLE(1, tanh(x)) DOUBLE(2, pow(x, y))
  DOUBLE(2, pow(fabs(v), 1.7)) DOUBLE(2, erf(x)) DOUBLE(5, erfc(x)) DOUBLE(5, normcdf(v))
  DOUBLE(10, tgamma(v)) DOUBLE(0, fmod(x, y)) DOUBLE(0, round(x))
#endif
}
// clang-format on
