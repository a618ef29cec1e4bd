// `mbarrier` by itself and under the toolkit's classes, and groups of several warps.
// No clang-tidy: it cannot parse their headers.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "probe.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;

__constant__ int fixed_table[4];
__device__ uint4 staged[thread_count];

/// Each thread has a barrier of its own, at %1, and %2 is a small count. `p` is the result.
#define ALONE(name, code)                                                             \
  {                                                                                   \
    uint32_t result = 0;                                                              \
    asm volatile("{.reg .pred p; .reg .b64 t; mbarrier.init.shared.b64 [%1], 3;" code \
                 "selp.b32 %0, 1, 0, p; mbarrier.inval.shared.b64 [%1];}"             \
                 : "=r"(result)                                                       \
                 : "r"(own), "r"(count)                                               \
                 : "memory");                                                         \
    out.exact(name, result);                                                          \
  }
#define ARRIVE "mbarrier.arrive.shared.b64 t, [%1], %2;"
#define TEST "mbarrier.test_wait.shared.b64 p, [%1], t;"

__device__ void probe_instructions(Probes& out, uint32_t count) {
  __shared__ uint64_t barriers[block_threads];
  const auto own = static_cast<uint32_t>(__cvta_generic_to_shared(&barriers[threadIdx.x]));
  ALONE("arrive", ARRIVE TEST)
  ALONE("even parity", ARRIVE "mbarrier.test_wait.parity.shared.b64 p, [%1], 0;")
  ALONE("odd parity", ARRIVE "mbarrier.test_wait.parity.shared.b64 p, [%1], 1;")
  ALONE("second phase", "mbarrier.arrive.shared.b64 t, [%1], 3;" ARRIVE TEST)
  ALONE("arrive_drop", "mbarrier.arrive_drop.shared.b64 t, [%1], %2;" TEST)
  ALONE("phase after a drop",
        "{.reg .b32 n; mbarrier.arrive_drop.shared.b64 _, [%1];"
        "mbarrier.arrive.shared.b64 t, [%1], 2; min.u32 n, %2, 2;"
        "mbarrier.arrive.shared.b64 t, [%1], n;}" TEST)
  ALONE("bytes outstanding", "mbarrier.expect_tx.shared.b64 [%1], 32;" ARRIVE TEST)
  ALONE("bytes complete", "mbarrier.expect_tx.shared.b64 [%1], 32;" ARRIVE
                          "mbarrier.complete_tx.shared.b64 [%1], 32;" TEST)
  ALONE("arrive.expect_tx",
        "{.reg .b32 n; mbarrier.arrive.shared.b64 t, [%1], 2;"
        "mbarrier.arrive.expect_tx.shared.b64 t, [%1], 48; mul.lo.u32 n, %2, 16;"
        "mbarrier.complete_tx.shared.b64 [%1], n;}" TEST)
  ALONE("pending_count",
        "{.reg .b32 n; mbarrier.arrive.noComplete.shared.b64 t, [%1], 1;"
        "mbarrier.pending_count.b64 n, t; setp.eq.u32 p, n, %2;}")
}

__device__ void probe_classes(Probes& out, const Operands& in) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> stages;
  __shared__ uint4 tiles[2][block_threads];
  const cg::thread_block block = cg::this_thread_block();
  const unsigned t = threadIdx.x;
  uint4* const rows = staged + blockIdx.x * block_threads;
  if (t == 0) init(&barrier, block_threads);
  rows[t] = {in.i32[0], in.i32[1], in.i32[2], t};
  asm volatile("fence.proxy.async;" ::: "memory");
  block.sync();

  tiles[0][t].x = in.i32[1];
  barrier.wait(barrier.arrive());
  EXACT(tiles[0][t ^ 77].x)
  cuda::memcpy_async(block, tiles[1], rows, cuda::aligned_size_t<16>(sizeof tiles[1]), barrier);
  barrier.arrive_and_wait();
  EXACT(tiles[1][t ^ 99].z)
  cuda::memcpy_async(&tiles[0][t].y, &rows[t].x, sizeof(unsigned), barrier);
  barrier.arrive_and_wait();
  EXACT(tiles[0][t ^ 45].y)
  block.sync();

  auto pipeline = cuda::make_pipeline(block, &stages);
  uint64_t total = 0;
  for (int step = 0; step < 6; ++step) {
    if (step < 5) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&tiles[step % 2][t], &rows[t ^ step], sizeof(uint4), pipeline);
      pipeline.producer_commit();
    }
    if (step == 0) continue;
    pipeline.consumer_wait();
    total = mix(total, tiles[(step - 1) % 2][t ^ 64].x);
    pipeline.consumer_release();
  }
  EXACT(total)

  const auto pair = cg::tiled_partition<64>(block);
  EXACT(cg::reduce(pair, in.i32[0], cg::plus<uint32_t>()))
  EXACT(pair.shfl(in.i32[1], 40))
  EXACT(pair.any(in.count[0] == 5))
  block.sync();
  tiles[0][t].w = in.i32[2];
  pair.sync();
  EXACT(tiles[0][t ^ 32].w)
}

__device__ void probe(Probes& out, const Operands& in) {
  probe_instructions(out, 1 + in.count[0] % 3);
  probe_classes(out, in);
  const void* place = in.count[0] % 2 == 0 ? static_cast<void*>(fixed_table) : staged;
  EXACT(__isGlobal(place) + 2 * __isConstant(place))
}
