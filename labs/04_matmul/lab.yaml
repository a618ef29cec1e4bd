format: 1
title: Matrix multiplication

function: matmul
baseline: baseline.cu
cases:
  - {m: 0, n: 3, k: 2}
  - {m: 3, n: 0, k: 2}
  - {m: 2, n: 3, k: 0}
  - {m: 1, n: 1, k: 1}
  - {m: 3, n: 5, k: 2}
  - {m: 1, n: 70, k: 33}
  - {m: 70, n: 1, k: 33}
  - {m: 64, n: 64, k: 64}
  - {m: 128, n: 128, k: 5}  # Whole tiles of C, but not along k.
  - {m: 17, n: 19, k: 301}
  - {m: 131, n: 150, k: 70}  # Several tiles each way, and none of them fits.
timed_case: {m: 1024, n: 2048, k: 64}
large_cases:
  - {m: 32768, n: 3, k: 2}
  - {m: 3, n: 32768, k: 2}
  - {m: 2, n: 3, k: 32768}

steps:
  - id: 1_coalesced
    title: Coalesce the naive product
    points: 25
    speedup: {sim: 5, H100: 5}
    rules:
      - counter: global_load_sectors
        per: [m, n, k]
        at_most: 0.2
        reason: The lanes of a warp should read the same element or neighbouring ones.
    hints:
      - The lanes of a warp differ in threadIdx.x. How far apart are their addresses in a[row * k + i]?
      - Neighbours in memory are neighbours in a row. Should threadIdx.x choose the row or the column?
      - when: wrong
        text: If only cases with m different from n fail, the grid still has its old shape.

  - id: 2_shared_tiles
    title: Tiles in shared memory
    points: 35
    speedup: {sim: 8, H100: 8}
    rules:
      - counter: global_load_requests
        per: [m, n, k]
        at_most: 0.008
        essential: true
        reason: A block should fetch each element once, and its threads should share it.
      - counter: shared_load_bytes
        per: [m, n, k]
        at_least: 0.5
        essential: true
        reason: Take the factors of the products from tiles in shared memory.
    hints:
      - >-
        Thread (x, y) fills [y][x] of both tiles. In the trip that starts at some point along k, which
        row and column of A is that, and which of B?
      - when: [out-of-bounds, uninitialized, wrong]
        text: >-
          Guard each load by the bounds of its own matrix, and put zero in the tile where the guard
          fails.
      - when: [race, barrier, wrong]
        text: >-
          You need two barriers in each trip, one after filling the tiles and one after using them.
          A thread outside C still loads and waits; it skips only the final store.

  - id: 3_register_tiles
    title: Tiles in registers
    points: 40
    speedup: {sim: 19, H100: 19}
    compare_with_cpu: true
    rules:
      - counter: shared_load_bytes
        per: [m, n, k]
        at_least: 0.5
        at_most: 4.5
        essential: true
        reason: Each value read from shared memory should feed several multiply-adds.
      - counter: global_load_requests
        per: [m, n, k]
        at_most: 0.01
        essential: true
        reason: A value loaded from global memory should still serve a whole tile of the product.
    hints:
      - Let thread (x, y) own rows y, y + 16, y + 32, y + 48 of the tile, and likewise columns from x.
      - when: [uninitialized, out-of-bounds, wrong]
        text: Start all 16 sums at zero, and guard each of the 16 stores on its own.
      - when: too-slow
        text: >-
          If it is right but slow, give every inner loop constant bounds so that it unrolls, and
          check with --profile that local_requests is 0 and that the stores to C are coalesced.

  - id: 4_challenge
    title: Close to cuBLAS
    optional: true
    cases:
      - {m: 0, n: 3, k: 2}
      - {m: 3, n: 0, k: 2}
      - {m: 2, n: 4, k: 0}
      - {m: 1, n: 1, k: 1}
      - {m: 3, n: 8, k: 5}
      - {m: 3, n: 5, k: 8}
      - {m: 131, n: 148, k: 36}  # Rows of whole float4s, in tiles that do not fit.
      - {m: 131, n: 150, k: 35}
    speedup: {sim: 19, H100: 19}
    rules:
      - counter: shared_load_requests
        per: [m, n, k]
        at_most: 0.003
        reason: Read shared memory as float4, and keep at least 8 x 8 sums in each thread.
    hints:
      - >-
        With 8 x 8 sums and 16 x 16 threads, let thread (x, y) own columns 4x to 4x + 3 and the same four
        64 further on, and likewise rows. Tiles 8 deep along k are enough.
      - when: [too-slow, misaligned]
        text: >-
          Pad each row of the transposed A tile by 4 floats. That keeps float4s aligned and spreads
          the banks.
      - >-
        Make the kernel a template on one bool that says whether k and n are multiples of 4, and let
        only the functions that touch global memory look at it.
