// Integer arithmetic, carries, bit operations, comparisons and conversions between integers.
#include "probe.cuh"

// clang-format off
#define COMPARE(op, T) PREDICATE(op, "%1, %2", IN(T, 0), IN(T, 1))
#define ARITHMETIC(t, T)                                                       \
  BINARY("add" t, T) BINARY("sub" t, T) BINARY("mul.lo" t, T) BINARY("mul.hi" t, T) \
  TERNARY("mad.lo" t, T) TERNARY("mad.hi" t, T) BINARY("div" t, T) BINARY("rem" t, T) \
  BINARY("min" t, T) BINARY("max" t, T) TERNARY("sad" t, T) OP2("shr" t, T, T, count) \
  COMPARE("setp.eq" t, T) COMPARE("setp.ne" t, T) COMPARE("setp.lt" t, T) \
  COMPARE("setp.le" t, T) COMPARE("setp.gt" t, T) COMPARE("setp.ge" t, T) \
  OP2("set.lt.u32" t, i32, T, T) OP2("set.ge.f32" t, f32, T, T)
#define WIDENING(t, T, W) OP2("mul.wide" t, W, T, T) OP3("mad.wide" t, W, T, T, W)
#define LOGIC(t, T) \
  BINARY("and" t, T) BINARY("or" t, T) BINARY("xor" t, T) UNARY("not" t, T) UNARY("cnot" t, T) \
  OP2("shl" t, T, T, count) OP2("shr" t, T, T, count) \
  OP3("slct" t ".s32", T, T, T, i32) OP3("slct" t ".f32", T, T, T, f32) \
  OP3("slct.ftz" t ".f32", T, T, T, f32)
#define BITS(n, T) \
  OP1("popc.b" n, i32, T) OP1("clz.b" n, i32, T) UNARY("brev.b" n, T) \
  OP1("bfind.u" n, i32, T) OP1("bfind.s" n, i32, T) \
  OP1("bfind.shiftamt.u" n, i32, T) OP1("bfind.shiftamt.s" n, i32, T) \
  OP3("bfe.u" n, T, T, count, count) OP3("bfe.s" n, T, T, count, count) \
  PTX("bfi.b" n, T, "bfi.b" n " %0, %1, %2, %3, %4;", IN(T, 0), IN(T, 1), IN(count, 1), \
      IN(count, 2))

// `first` sets the carry, `second` uses and sets it, and the result folds both words and the carry.
#define CHAIN(first, second, last, more, t, T) \
  PTX(first t " " second t, T, \
      ".reg " t " x, y, z; " first t " x, %1, %2" more "; " second t " y, %3, %1" more "; " \
      last t " z, 0, 0; mad.lo" t " y, y, 5, z; mad.lo" t " %0, x, 77, y;", IN(T, 0), IN(T, 1), \
      IN(T, 2))
#define CARRIES(t, T) \
  CHAIN("add.cc", "addc.cc", "addc", "", t, T) CHAIN("sub.cc", "subc.cc", "subc", "", t, T) \
  CHAIN("mad.lo.cc", "madc.hi.cc", "addc", ", %2", t, T) \
  CHAIN("mad.hi.cc", "madc.lo.cc", "addc", ", %3", t, T)

#define DOT(t) TERNARY("dp4a" t, i32) TERNARY("dp2a.lo" t, i32) TERNARY("dp2a.hi" t, i32)
#define CONVERT(to, T) \
  OP1("cvt" to ".s8", T, i16) OP1("cvt" to ".u8", T, i16) OP1("cvt" to ".s16", T, i16) \
  OP1("cvt" to ".u16", T, i16) OP1("cvt" to ".s32", T, i32) OP1("cvt" to ".u32", T, i32) \
  OP1("cvt" to ".s64", T, i64) OP1("cvt" to ".u64", T, i64)
#define NARROW(to, T) \
  OP1("cvt.sat" to ".s32", T, i32) OP1("cvt.sat" to ".u32", T, i32) \
  OP1("cvt.sat" to ".s64", T, i64) OP1("cvt.sat" to ".u64", T, i64)
#define SIMD(name) EXACT(name##2(a, b)) EXACT(name##4(a, b))

__device__ void probe(Probes& out, const Operands& in) {
  ARITHMETIC(".s16", i16) ARITHMETIC(".s32", i32) ARITHMETIC(".s64", i64)
  ARITHMETIC(".u16", i16) ARITHMETIC(".u32", i32) ARITHMETIC(".u64", i64)
  WIDENING(".s16", i16, i32) WIDENING(".u16", i16, i32)
  WIDENING(".s32", i32, i64) WIDENING(".u32", i32, i64)
  UNARY("abs.s16", i16) UNARY("abs.s32", i32) UNARY("abs.s64", i64)
  UNARY("neg.s16", i16) UNARY("neg.s32", i32) UNARY("neg.s64", i64)
  BINARY("mul24.lo.s32", i32) BINARY("mul24.hi.s32", i32) TERNARY("mad24.lo.s32", i32)
  BINARY("mul24.lo.u32", i32) BINARY("mul24.hi.u32", i32) TERNARY("mad24.hi.u32", i32)
  BINARY("add.sat.s32", i32) BINARY("sub.sat.s32", i32)
  TERNARY("mad.hi.sat.s32", i32) TERNARY("mad24.hi.sat.s32", i32)
  CARRIES(".u32", i32) CARRIES(".s32", i32) CARRIES(".u64", i64) CARRIES(".s64", i64)
  DOT(".u32.u32") DOT(".u32.s32") DOT(".s32.u32") DOT(".s32.s32")
  BINARY("min.relu.s32", i32) BINARY("max.relu.s32", i32)
  BINARY("add.s16x2", i32) BINARY("min.s16x2", i32) BINARY("max.s16x2", i32)
  BINARY("add.u16x2", i32) BINARY("min.u16x2", i32) BINARY("max.u16x2", i32)
  BINARY("min.relu.s16x2", i32) BINARY("max.relu.s16x2", i32)

  LOGIC(".b16", i16) LOGIC(".b32", i32) LOGIC(".b64", i64) BITS("32", i32) BITS("64", i64)
  PTX("shl.b32 by any", i32, "shl.b32 %0, %1, %2;", IN(i32, 0), IN(i32, 1))
  PTX("shr.s64 by any", i64, "shr.s64 %0, %1, %2;", IN(i64, 0), IN(i32, 1))
  OP3("shf.l.wrap.b32", i32, i32, i32, count) OP3("shf.l.clamp.b32", i32, i32, i32, count)
  OP3("shf.r.wrap.b32", i32, i32, i32, count) OP3("shf.r.clamp.b32", i32, i32, i32, count)
  PTX("lop3 0x1E", i32, "lop3.b32 %0, %1, %2, %3, 0x1E;", IN(i32, 0), IN(i32, 1), IN(i32, 2))
  PTX("lop3 0xC9", i32, "lop3.b32 %0, %1, %2, %3, 0xC9;", IN(i32, 0), IN(i32, 1), IN(i32, 2))
  TERNARY("prmt.b32", i32) TERNARY("prmt.b32.f4e", i32) TERNARY("prmt.b32.b4e", i32)
  TERNARY("prmt.b32.rc8", i32) TERNARY("prmt.b32.ecl", i32) TERNARY("prmt.b32.ecr", i32)
  TERNARY("prmt.b32.rc16", i32)
  BINARY("bmsk.clamp.b32", count) BINARY("bmsk.wrap.b32", count)
  OP2("szext.clamp.s32", i32, i32, count) OP2("szext.wrap.s32", i32, i32, count)
  OP2("szext.clamp.u32", i32, i32, count) OP2("szext.wrap.u32", i32, i32, count)
  PTX("fns.b32", i32, "fns.b32 %0, %1, %2, %3;", IN(i32, 0), "r"(in.count[1] % 32),
      "r"(in.count[2] % 21 - 10))

  COMPARE("setp.lo.u32", i32) COMPARE("setp.ls.u32", i32) COMPARE("setp.hi.u64", i64)
  COMPARE("setp.hs.u16", i16) COMPARE("setp.eq.b16", i16) COMPARE("setp.ne.b64", i64)
  PTX("setp with two results", i32,
      ".reg .pred p, q, r; .reg .b32 x; setp.lt.s32 r, %3, 0; setp.lt.and.s32 p|q, %1, %2, !r;"
      "selp.b32 x, 1, 0, p; selp.b32 %0, 2, x, q;", IN(i32, 0), IN(i32, 1), IN(i32, 2))
  PTX("setp onto its own input", i32,
      ".reg .pred p, q; .reg .b32 x; setp.lt.s32 q, %3, 0; setp.gt.xor.u32 p|q, %1, %2, q;"
      "selp.b32 x, 1, 0, p; @q add.s32 x, x, 2; mov.b32 %0, x;", IN(i32, 0), IN(i32, 1), IN(i32, 2))
  PTX("logic on predicates", i32,
      ".reg .pred p, q, r; setp.lt.s32 p, %1, 0; setp.lt.or.s32 q, %2, %3, p; not.pred r, p;"
      "xor.pred r, r, q; and.pred p, r, q; or.pred p, p, 0; set.ne.or.s32.s32 %0, %3, 0, p;",
      IN(i32, 0), IN(i32, 1), IN(i32, 2))
  PTX("mov of halves", i64,
      ".reg .b16 a, b, c, d; mov.b64 {a, b, c, d}, %1; mov.b64 %0, {c, a, d, b};", IN(i64, 0))
  PTX("mov of bytes", i32,
      ".reg .b8 a, b, c, d; mov.b32 {a, b, c, d}, %1; mov.b32 %0, {d, a, c, b};", IN(i32, 0))
  PTX("mov of words", i64, ".reg .b32 a; mov.b64 {_, a}, %1; mov.b64 %0, {%2, a};", IN(i64, 0),
      IN(i32, 1))

  CONVERT(".s8", i32) CONVERT(".s16", i16) CONVERT(".s32", i32) CONVERT(".s64", i64)
  CONVERT(".u8", i32) CONVERT(".u16", i16) CONVERT(".u32", i32) CONVERT(".u64", i64)
  NARROW(".s8", i32) NARROW(".u8", i32) NARROW(".s16", i16) NARROW(".u16", i16)
  OP1("cvt.sat.s32.u32", i32, i32) OP1("cvt.sat.s32.s64", i32, i64) OP1("cvt.sat.s32.u64", i32, i64)
  OP1("cvt.sat.u32.s32", i32, i32) OP1("cvt.sat.u32.s64", i32, i64) OP1("cvt.sat.u32.u64", i32, i64)
  OP1("cvt.sat.s64.u64", i64, i64) OP1("cvt.sat.u64.s64", i64, i64) OP1("cvt.sat.u64.s16", i64, i16)
  OP1("cvt.sat.u8.s8", i16, i16) OP1("cvt.sat.s8.u8", i16, i16) OP1("cvt.sat.s16.u16", i16, i16)

  const uint32_t a = in.i32[0];
  const uint32_t b = in.i32[1];
  SIMD(__vadd) SIMD(__vaddss) SIMD(__vaddus) SIMD(__vsub) SIMD(__vsubss) SIMD(__vsubus)
  SIMD(__vabsdiffs) SIMD(__vabsdiffu) SIMD(__vavgs) SIMD(__vavgu) SIMD(__vhaddu)
  SIMD(__vmaxs) SIMD(__vmaxu) SIMD(__vmins) SIMD(__vminu) SIMD(__vsads) SIMD(__vsadu)
  SIMD(__vcmpeq) SIMD(__vcmpges) SIMD(__vcmpltu) SIMD(__vsetne) SIMD(__vsetgts) SIMD(__vsetleu)
  EXACT(__vabs4(a)) EXACT(__vabsss2(a)) EXACT(__vneg2(a)) EXACT(__vnegss4(a))
  EXACT(__uhadd(a, b)) EXACT(__urhadd(a, b)) EXACT(__ffs(a)) EXACT(__ffsll(in.i64[0]))
  EXACT(__vimax3_s32(a, b, in.i32[2])) EXACT(__viaddmin_s16x2_relu(a, b, in.i32[2]))
  const __uint128_t wide = __uint128_t{in.i64[0]} << 64 | in.i64[1];
  EXACT(uint64_t((wide * wide + wide - in.i64[2]) >> 40))
  EXACT(uint64_t(wide / (in.i64[2] | 1)))
}
// clang-format on
