// fp32 and fp64 in every rounding mode: arithmetic, comparisons and conversions.
#include "probe.cuh"

// clang-format off
#define EACH_ROUNDING(F, ...) F(".rn", __VA_ARGS__) F(".rz", __VA_ARGS__) F(".rm", __VA_ARGS__) \
      F(".rp", __VA_ARGS__)
#define BASIC(r, t, T) \
  BINARY("add" r t, T) BINARY("sub" r t, T) BINARY("mul" r t, T) TERNARY("fma" r t, T)
#define ITERATIVE(r, t, T) \
  BINARY("div" r t, T) UNARY("rcp" r t, T) UNARY("sqrt" r t, T) TERNARY("mad" r t, T)
#define COMPARE(op, T) PREDICATE(op, "%1, %2", IN(T, 0), IN(T, 1))
#define UNROUNDED(t, T) \
  BINARY("min" t, T) BINARY("max" t, T) UNARY("abs" t, T) UNARY("neg" t, T) \
  COMPARE("setp.eq" t, T) COMPARE("setp.ne" t, T) COMPARE("setp.lt" t, T) COMPARE("setp.le" t, T) \
  COMPARE("setp.gt" t, T) COMPARE("setp.ge" t, T) COMPARE("setp.equ" t, T) COMPARE("setp.neu" t, \
      T) \
  COMPARE("setp.ltu" t, T) COMPARE("setp.leu" t, T) COMPARE("setp.gtu" t, T) \
  COMPARE("setp.geu" t, T) COMPARE("setp.num" t, T) COMPARE("setp.nan" t, T)
#define TEST(op, T) PREDICATE("testp" op, "%1", IN(T, 0))
#define CLASSES(t, T) \
  TEST(".finite" t, T) TEST(".infinite" t, T) TEST(".number" t, T) TEST(".notanumber" t, T) \
  TEST(".normal" t, T) TEST(".subnormal" t, T) BINARY("copysign" t, T) \
  OP2("set.ltu.u32" t, i32, T, T) OP2("set.ge.f32" t, f32, T, T)
#define TO_WHOLE(r, ftz, t, T) \
  OP1("cvt" r "i" ftz ".s8" t, i32, T) OP1("cvt" r "i" ftz ".u8" t, i32, T) \
  OP1("cvt" r "i" ftz ".s16" t, i16, T) OP1("cvt" r "i" ftz ".u16" t, i16, T) \
  OP1("cvt" r "i" ftz ".s32" t, i32, T) OP1("cvt" r "i" ftz ".u32" t, i32, T) \
  OP1("cvt" r "i" ftz ".s64" t, i64, T) OP1("cvt" r "i" ftz ".u64" t, i64, T) \
  UNARY("cvt" r "i" ftz t t, T)
#define FROM_INTEGER(r, t, T) \
  OP1("cvt" r t ".s8", T, i16) OP1("cvt" r t ".u8", T, i16) OP1("cvt" r t ".s16", T, i16) \
  OP1("cvt" r t ".u16", T, i16) OP1("cvt" r t ".s32", T, i32) OP1("cvt" r t ".u32", T, i32) \
  OP1("cvt" r t ".s64", T, i64) OP1("cvt" r t ".u64", T, i64)
#define NARROW(r, flags) OP1("cvt" r flags ".f32.f64", f32, f64)

// The bounds are those of the PTX ISA, with half a unit in the last place for the simulator.
#define APPROXIMATE(op, operands, A, relative, absolute) \
  { \
    float d; \
    asm volatile(op " %0, " operands ";" : "=f"(d) : IN(A, 0), IN(A, 1)); \
    WITHIN(op " on " #A, relative, absolute, d) \
  }
#define APPROXIMATE64(op, relative) \
  { \
    double d; \
    asm volatile(op " %0, %1;" : "=d"(d) : IN(f64, 0)); \
    WITHIN(op, relative, 0, d) \
  }
#define FAST(t) \
  APPROXIMATE("rcp.approx" t, "%1", f32, 0x1.8p-23, 0x1p-149) \
  APPROXIMATE("sqrt.approx" t, "%1", f32, 0x1.8p-23, 0) \
  APPROXIMATE("rsqrt.approx" t, "%1", f32, 0x1p-22, 0) \
  APPROXIMATE("div.approx" t, "%1, %2", f32, 0x1.4p-22, 0x1p-149) \
  APPROXIMATE("div.full" t, "%1, %2", f32, 0x1.4p-22, 0x1p-149) \
  APPROXIMATE("ex2.approx" t, "%1", f32, 0x1.4p-22, 0x1p-149) \
  APPROXIMATE("lg2.approx" t, "%1", f32, 0x1.4p-22, 0x1p-22) \
  APPROXIMATE("ex2.approx" t, "%1", tame, 0x1.4p-22, 0) \
  APPROXIMATE("sin.approx" t, "%1", tame, 0, 0x1.7p-21) \
  APPROXIMATE("cos.approx" t, "%1", tame, 0, 0x1.7p-21)

__device__ void probe(Probes& out, const Operands& in) {
  EACH_ROUNDING(BASIC, ".f32", f32) EACH_ROUNDING(BASIC, ".ftz.f32", f32)
  EACH_ROUNDING(BASIC, ".sat.f32", f32) EACH_ROUNDING(BASIC, ".ftz.sat.f32", f32)
  EACH_ROUNDING(BASIC, ".f64", f64) EACH_ROUNDING(ITERATIVE, ".f64", f64)
  EACH_ROUNDING(ITERATIVE, ".f32", f32) EACH_ROUNDING(ITERATIVE, ".ftz.f32", f32)
  UNROUNDED(".f32", f32) UNROUNDED(".ftz.f32", f32) UNROUNDED(".f64", f64)
  CLASSES(".f32", f32) CLASSES(".f64", f64)
  BINARY("min.NaN.f32", f32) BINARY("max.NaN.f32", f32) BINARY("max.ftz.NaN.f32", f32)
  BINARY("min.xorsign.abs.f32", f32) BINARY("max.NaN.xorsign.abs.f32", f32)

  EACH_ROUNDING(TO_WHOLE, "", ".f32", f32) EACH_ROUNDING(TO_WHOLE, ".ftz", ".f32", f32)
  EACH_ROUNDING(TO_WHOLE, "", ".f64", f64)
  EACH_ROUNDING(FROM_INTEGER, ".f32", f32) EACH_ROUNDING(FROM_INTEGER, ".f64", f64)
  EACH_ROUNDING(NARROW, "") EACH_ROUNDING(NARROW, ".ftz") EACH_ROUNDING(NARROW, ".sat")
  OP1("cvt.f64.f32", f64, f32) OP1("cvt.ftz.f64.f32", f64, f32) OP1("cvt.sat.f64.f32", f64, f32)
  UNARY("cvt.sat.f32.f32", f32) UNARY("cvt.ftz.f32.f32", f32) UNARY("cvt.ftz.sat.f32.f32", f32)
  UNARY("cvt.sat.f64.f64", f64) OP1("cvt.rn.sat.f32.s32", f32, i32)

  FAST(".f32") FAST(".ftz.f32")
  APPROXIMATE("tanh.approx.f32", "%1", f32, 0x1p-11, 0)
  APPROXIMATE64("rcp.approx.ftz.f64", 0x1p-19) APPROXIMATE64("rsqrt.approx.ftz.f64", 0x1p-19)
  APPROXIMATE64("rsqrt.approx.f64", 0x1p-51)
}
// clang-format on
