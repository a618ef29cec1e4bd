// Half precision and bfloat16, alone and in pairs.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "probe.cuh"

// clang-format off
#define EACH_ROUNDING(F, ...) F(".rn", __VA_ARGS__) F(".rz", __VA_ARGS__) F(".rm", __VA_ARGS__) \
      F(".rp", __VA_ARGS__)
#define BASIC(t, T) \
  BINARY("add.rn" t, T) BINARY("sub.rn" t, T) BINARY("mul.rn" t, T) TERNARY("fma.rn" t, T)
#define OTHERS(ftz, t, T) \
  BASIC(ftz t, T) TERNARY("fma.rn" ftz ".relu" t, T) UNARY("neg" ftz t, T) UNARY("abs" ftz t, T) \
  BINARY("min" ftz t, T) BINARY("max" ftz t, T) BINARY("min" ftz ".NaN" t, T) \
  BINARY("max" ftz ".NaN" t, T) BINARY("max" ftz ".xorsign.abs" t, T) \
  BINARY("set.lt" ftz t t, T) BINARY("set.neu" ftz t t, T) OP2("set.ge" ftz ".u32" t, i32, T, T)
#define COMPARE(op, T) PREDICATE(op, "%1, %2", IN(T, 0), IN(T, 1))
#define COMPARE_PAIRS(op, T) \
  PTX(op, i32, ".reg .pred p, q; " op " p|q, %1, %2; selp.b32 %0, 1, 0, p; @q add.s32 %0, %0, 2;", \
      IN(T, 0), IN(T, 1))
#define COMPARISONS(F, t, T) \
  F("setp.eq" t, T) F("setp.lt" t, T) F("setp.geu" t, T) F("setp.ne" t, T) F("setp.nan" t, T)
#define CONVERT(r, t, T) \
  OP1("cvt" r t ".f32", T, f32) OP1("cvt" r t ".f64", T, f64) UNARY("cvt" r "i" t t, T) \
  OP1("cvt" r t ".s16", T, i16) OP1("cvt" r t ".u16", T, i16) OP1("cvt" r t ".s32", T, i32) \
  OP1("cvt" r t ".u32", T, i32) OP1("cvt" r t ".s64", T, i64) OP1("cvt" r t ".u64", T, i64) \
  OP1("cvt" r "i.s16" t, i16, T) OP1("cvt" r "i.u16" t, i16, T) OP1("cvt" r "i.s32" t, i32, T) \
  OP1("cvt" r "i.u32" t, i32, T) OP1("cvt" r "i.s64" t, i64, T) OP1("cvt" r "i.u64" t, i64, T)
#define PACK(flags, t, T) OP1("cvt" flags t ".f32", T, f32) OP2("cvt" flags t "x2.f32", i32, \
      f32, f32)
#define PACKING(t, T) \
  OP2("cvt.rn" t "x2.f32", i32, f32, f32) OP2("cvt.rz" t "x2.f32", i32, f32, f32) \
  PACK(".rn.relu", t, T) PACK(".rn.satfinite", t, T) \
  OP1("cvt.f32" t, f32, T) OP1("cvt.f64" t, f64, T)
#define APPROXIMATE(op, T, widen, relative, absolute) \
  { \
    uint16_t d; \
    asm volatile(op " %0, %1;" : "=h"(d) : IN(T, 0)); \
    WITHIN(op, relative, absolute, widen(d)) \
  }

__device__ float from_half(uint16_t bits) { return __ushort_as_half(bits); }
__device__ float from_bfloat(uint16_t bits) { return __ushort_as_bfloat16(bits); }

__device__ void probe(Probes& out, const Operands& in) {
  OTHERS("", ".f16", f16) OTHERS(".ftz", ".f16", f16) OTHERS("", ".f16x2", f16x2)
  OTHERS(".ftz", ".f16x2", f16x2) BASIC(".sat.f16", f16) BASIC(".ftz.sat.f16x2", f16x2)
  OTHERS("", ".bf16x2", bf16x2) BASIC(".bf16", bf16) TERNARY("fma.rn.relu.bf16", bf16)
  UNARY("neg.bf16", bf16) UNARY("abs.bf16", bf16) BINARY("min.bf16", bf16)
  BINARY("max.NaN.bf16", bf16) OP2("set.lt.u16.f16", i16, f16, f16) OP2("set.gt.f16.f32", f16,
      f32, f32)
  COMPARISONS(COMPARE, ".f16", f16) COMPARISONS(COMPARE, ".ftz.f16", f16)
  COMPARISONS(COMPARE, ".bf16", bf16) COMPARISONS(COMPARE_PAIRS, ".f16x2", f16x2)
  COMPARISONS(COMPARE_PAIRS, ".bf16x2", bf16x2)

  EACH_ROUNDING(CONVERT, ".f16", f16) EACH_ROUNDING(CONVERT, ".bf16", bf16)
  PACKING(".f16", f16) PACKING(".bf16", bf16)
  OP1("cvt.rn.ftz.f16.f32", f16, f32) OP1("cvt.rp.ftz.f16.f32", f16, f32)
  OP1("cvt.rn.sat.f16.f32", f16, f32) OP1("cvt.sat.f32.f16", f32, f16)
  OP1("cvt.rzi.s8.f16", i32, f16) OP1("cvt.rzi.u8.f16", i32, f16) OP1("cvt.rn.f16.s8", f16, i16)
  OP1("cvt.rn.bf16.f16", bf16, f16) OP1("cvt.rn.f16.bf16", f16, bf16)

  APPROXIMATE("ex2.approx.f16", f16, from_half, 0x1.a0p-10, 0x1p-24)
  APPROXIMATE("tanh.approx.f16", f16, from_half, 0, 0x1.9p-11)
  APPROXIMATE("ex2.approx.ftz.bf16", bf16, from_bfloat, 0x1.8p-7, 0)
  APPROXIMATE("tanh.approx.bf16", bf16, from_bfloat, 0, 0x1.8p-8)

  const __half a = __ushort_as_half(in.f16[0]);
  const __half b = __ushort_as_half(in.f16[1]);
  const __nv_bfloat16 x = __ushort_as_bfloat16(in.bf16[0]);
  const __nv_bfloat16 y = __ushort_as_bfloat16(in.bf16[1]);
  const __half2 pair = __halves2half2(a, b);
  const __half tame = __float2half(__uint_as_float(in.tame[0]));
  EXACT(__half_as_ushort(a * b)) EXACT(__bfloat16_as_ushort(x - y)) EXACT(a < b) EXACT(x >= y)
  EXACT(__half_as_ushort(__high2half(__hfma2(pair, __lowhigh2highlow(pair), pair))))
  EXACT(__hisnan(a)) EXACT(__hbgt2(pair, __half2half2(a)))
  WITHIN("half division", 0x1p-10, 0x1p-24, float(a / b))
  WITHIN("bfloat16 division", 0x1p-7, 0x1p-133, float(x / y))
  WITHIN("hsqrt", 0x1p-10, 0, float(hsqrt(a))) WITHIN("hlog", 0x1p-10, 0, float(hlog(a)))
  WITHIN("hsin", 0x1p-10, 0x1p-21, float(hsin(tame)))
  WITHIN("h2exp", 0x1p-10, 0x1p-24, __low2float(h2exp(pair)))
}
// clang-format on
