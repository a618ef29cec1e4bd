// Atomics, narrow and vector accesses, asynchronous copies, and what a warp does together.
#include "probe.cuh"

struct alignas(16) Cell {
  uint64_t words[2];
};

__device__ Cell global_cells[thread_count];
__device__ Cell other_cells[thread_count];
__constant__ short table[5] = {-1, 2, -300, 4, 32767};
__device__ const short* table_end = table + 4;

// clang-format off
// Each thread updates a cell of its own. One result is the old value, one the new.
#define UPDATE(op, space, address, operands, T) \
  { \
    cell->words[0] = in.T[0]; \
    auto old = in.T[0]; \
    asm volatile("atom" space op " %0, [%1], " operands ";" : "=" REGISTER_##T(old) \
                 : "l"(address), IN(T, 1), IN(T, 2) : "memory"); \
    const uint64_t now = #T[0] == 'f' ? any_nan(cell->words[0]) : cell->words[0]; \
    out.exact("atom" space op, old == in.T[0] ? now : 0xBAD); \
  }
#define ATOM(op, T) UPDATE(op, SPACE, address, "%2", T)
#define RED(op, T) \
  cell->words[0] = in.T[0]; \
  asm volatile("red" SPACE op " [%0], %1;" ::"l"(address), IN(T, 1) : "memory"); \
  out.exact("red" SPACE op, cell->words[0]);
#define LOAD(t, D) \
  { \
    auto d = in.D[0]; \
    asm volatile("ld" SPACE t " %0, [%1+8];" : "=" REGISTER_##D(d) : "l"(address) : "memory"); \
    out.exact("ld" SPACE t " to " #D, d); \
  }
#define ACCESS(name, code) \
  *cell = {{in.i64[0], in.i64[1]}}; \
  asm volatile("{" code "}" ::"l"(address), IN(i32, 2), IN(i64, 2) : "memory"); \
  out.exact(name SPACE, mix(cell->words[0], cell->words[1]));
#define ACCESSES \
  ATOM(".add.u32", i32) ATOM(".add.s32", i32) ATOM(".add.u64", i64) ATOM(".add.f32", f32) \
  ATOM(".add.f64", f64) ATOM(".min.s32", i32) ATOM(".min.u32", i32) ATOM(".min.s64", i64) \
  ATOM(".min.u64", i64) ATOM(".max.s32", i32) ATOM(".max.u32", i32) ATOM(".max.s64", i64) \
  ATOM(".max.u64", i64) ATOM(".inc.u32", i32) ATOM(".dec.u32", i32) ATOM(".and.b32", i32) \
  ATOM(".and.b64", i64) ATOM(".or.b32", i32) ATOM(".or.b64", i64) ATOM(".xor.b32", i32) \
  ATOM(".xor.b64", i64) ATOM(".exch.b32", i32) ATOM(".exch.b64", i64) \
  ATOM(".add.noftz.f16", f16) ATOM(".add.noftz.f16x2", f16x2) ATOM(".add.noftz.bf16", bf16) \
  ATOM(".add.noftz.bf16x2", bf16x2) ATOM(".acq_rel.cta.add.u32", i32) ATOM(".sys.max.s32", i32) \
  UPDATE(".cas.b16", SPACE, address, "%2, %3", i16) UPDATE(".cas.b32", SPACE, address, "%2, %3", \
      i32) \
  UPDATE(".cas.b64", SPACE, address, "%2, %3", i64) \
  RED(".add.u32", i32) RED(".add.f32", f32) RED(".min.s64", i64) RED(".add.noftz.f16x2", f16x2) \
  *cell = {{in.i64[0], in.i64[1]}}; \
  LOAD(".s8", i16) LOAD(".s8", i32) LOAD(".s8", i64) LOAD(".u8", i32) LOAD(".u8", i64) \
  LOAD(".s16", i32) LOAD(".s16", i64) LOAD(".u16", i32) LOAD(".s32", i64) LOAD(".u32", i64) \
  LOAD(".volatile.s16", i32) LOAD(".relaxed.gpu.s8", i64) LOAD(".acquire.cta.b64", i64) \
  ACCESS("narrow stores", "st" SPACE ".u8 [%0+3], %1; st" SPACE ".u16 [%0+6], %2; st" \
      SPACE ".u32 [%0+12], %2;") \
  ACCESS("vectors of bytes", ".reg .b32 a, b, c, d; ld" SPACE ".v4.s8 {a, b, c, d}, [%0+4];" \
         "st" SPACE ".v2.u8 [%0], {d, a}; st" SPACE ".v4.u16 [%0+8], {c, %1, b, a};") \
  ACCESS("vectors of words", ".reg .b32 a, b, c; ld" SPACE ".v4.b32 {a, b, _, c}, [%0];" \
         "st" SPACE ".v4.b32 [%0], {c, 7, a, b}; st" SPACE ".volatile.v2.b32 [%0], {%1, c};") \
  ACCESS("vectors of long words", ".reg .b64 a, b; ld" SPACE ".volatile.v2.b64 {a, b}, [%0];" \
         "st" SPACE ".v2.b64 [%0], {b, a};") \
  ACCESS("vector registers", ".reg .v4 .b32 v, w; .reg .v2 .b32 u; ld" SPACE ".v4.b32 v, [%0];" \
         "add.s32 v.x, v.w, %1; mov.v4.b32 w, v; mov.v2.b32 u, {w.g, w.r};" \
         "mov.v2.b32 u, {u.y, u.x}; st" SPACE ".v4.b32 [%0], w; st" SPACE ".v2.b32 [%0+8], u;")

#define SHUFFLE(mode) \
  PTX("shfl.sync" mode, i64, \
      ".reg .pred p; .reg .b32 x, y; shfl.sync" mode ".b32 x|p, %1, %2, %3, -1;" \
      "selp.b32 y, 1, 0, p; mov.b64 %0, {x, y};", IN(i32, 0), IN(count, 1), "r"(in.i32[2] & 0x1F1F))
#define REDUX(op) \
  PTX("redux.sync" op, i32, "redux.sync" op " %0, %1, %2;", IN(i32, 0), "r"(team))
#define COPY(name, code) \
  *cell = {{in.i64[2], 1}}; \
  asm volatile(code ::"l"(address), "l"(__cvta_generic_to_global(source)), "r"(in.count[0] % 17) \
      : "memory"); \
  out.exact(name, mix(cell->words[0], cell->words[1]));

__device__ void probe_warp(Probes& out, const Operands& in) {
  const int lane = threadIdx.x % 32;
  const uint32_t a = in.i32[0];
  const int width = 1 << (blockIdx.x % 6);
  SHUFFLE(".up") SHUFFLE(".down") SHUFFLE(".bfly") SHUFFLE(".idx")
  EXACT(__shfl_sync(~0U, in.i64[0], in.count[0], width))
  EXACT(__shfl_up_sync(~0U, a, in.count[0] % 8, width))
  EXACT(__shfl_down_sync(~0U, a, in.count[0] % 8, width))
  EXACT(__shfl_xor_sync(~0U, a, in.count[0] % 32, width))

  // The warp splits into teams, each with a mask of its own.
  const uint32_t team = __match_any_sync(~0U, in.count[1] % (1 + blockIdx.x));
  int same = 0;
  EXACT(team) EXACT(__match_any_sync(team, in.i64[0] & 0x100000001))
  EXACT(__match_all_sync(team, a & 1, &same)) EXACT(same)
  EXACT(__match_all_sync(team, in.i64[0] >> 63 << 63, &same))
  EXACT(__ballot_sync(team, a & 2)) EXACT(__all_sync(team, a % 5)) EXACT(__any_sync(team,
      a % 5 == 0))
  EXACT(__uni_sync(team, a & 4)) EXACT(__shfl_sync(team, a, __ffs(team) - 1))
  REDUX(".add.s32") REDUX(".min.s32") REDUX(".max.s32") REDUX(".min.u32") REDUX(".max.u32")
  REDUX(".and.b32") REDUX(".or.b32") REDUX(".xor.b32")
  out.exact("a shuffle from both sides of a branch",
            lane % 3 == 0 ? __shfl_xor_sync(~0U, a, 1) : __shfl_xor_sync(~0U, ~a, 2) + 1);
  EXACT(__syncthreads_count(a & 1)) EXACT(__syncthreads_and(a != 7)) EXACT(__syncthreads_or(a == 7))
  PTX("lane masks", i32,
      ".reg .b32 x, y; mov.b32 x, %%lanemask_lt; mov.b32 y, %%lanemask_le; mad.lo.s32 x, x, 3, y;"
      "mov.b32 y, %%lanemask_gt; mad.lo.s32 x, x, 3, y; mov.b32 y, %%lanemask_ge;"
      "mad.lo.s32 x, x, 3, y; mov.b32 y, %%lanemask_eq; mad.lo.s32 x, x, 3, y;"
      "mov.b32 y, %%laneid; mad.lo.s32 %0, x, %1, y;", "r"(a | 1))
}

__device__ void probe(Probes& out, const Operands& in) {
  __shared__ Cell shared_cells[block_threads];
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  Cell* cell = &global_cells[thread];
  uint64_t address = __cvta_generic_to_global(cell);
#define SPACE ".global"
  ACCESSES
  ACCESS("atom.add.v2.f32", ".reg .b32 a, b; atom.global.add.v2.f32 {a, b}, [%0], {%1, %1};"
         "st.global.v2.b32 [%0+8], {b, a};")
  ACCESS("red.add.v4.f32", ".reg .b32 a, b; mov.b64 {a, b}, %2;"
         "red.global.add.v4.f32 [%0], {a, %1, b, a};")
#undef SPACE
  cell = thread % 3 == 0 ? cell : &shared_cells[threadIdx.x];
  address = reinterpret_cast<uint64_t>(cell);
#define SPACE ""
  ACCESSES
  EXACT(__isGlobal(cell) + 2 * __isShared(cell) + 4 * __isLocal(cell))
#undef SPACE
  cell = &shared_cells[threadIdx.x];
  address = __cvta_generic_to_shared(cell);
#define SPACE ".shared"
  ACCESSES
  EXACT(table[in.count[0] % 5] + table_end[-int(in.count[1] % 5)])

  Cell* source = &other_cells[thread];
  *source = {{in.i64[0], in.i64[1]}};
  COPY("cp.async 4", "cp.async.ca.shared.global [%0+4], [%1+8], 4; cp.async.wait_all;")
  COPY("cp.async 16", "cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;")
  COPY("cp.async of a part", "cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.wait_all;")
  COPY("cp.async of nothing", "{.reg .pred p; setp.gt.u32 p, %2, 8;"
       "cp.async.ca.shared.global [%0], [%1], 8, p; cp.async.wait_all;}")
  COPY("cp.async in groups", "cp.async.ca.shared.global [%0], [%1+8], 8; cp.async.commit_group;"
       "cp.async.ca.shared.global.L2::128B [%0+8], [%1], 8; cp.async.commit_group;"
       "cp.async.wait_group 1; cp.async.wait_group 0;")

  __shared__ int totals[3];
  if (threadIdx.x < 3) totals[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&totals[0], in.i32[0]);
  atomicMax(&totals[1], in.i32[1]);
  atomicInc(reinterpret_cast<unsigned*>(&totals[2]), 36);
  __syncthreads();
  out.exact("contended atomics", totals[threadIdx.x % 3]);
  probe_warp(out, in);
}
// clang-format on
