format: 1
title: Square roots of a vector

function: vector_sqrt
baseline: baseline.cu
cases:
  - {n: 0}
  - {n: 1}
  - {n: 33}
  - {n: 256}
  - {n: 257}
  - {n: 1000, data: wide}
  - {n: 20011}
timed_case: {n: 4194304}
large_cases: [{n: 8388608}]

steps:
  - id: 1_first_kernel
    title: One thread for each element
    points: 35
    speedup: {sim: 20, H100: 20}
    compare_with_cpu: true
    rules:
      - counter: working_threads
        per: n
        at_least: 0.005
        essential: true
        reason: Spread the elements over the threads of a large grid.
    hints:
      - With blocks of 256 threads, how many threads come before thread 5 of block 3?
      - when: out-of-bounds
        text: For n = 257 you need two blocks. What should the other 255 threads of the second one do?
      - when: [wrong, api-error]
        text: n / 256 rounds down, and ceil_div(n, 256) rounds up. For n = 0, launch nothing at all.

  - id: 2_host_side
    title: Allocate, copy, launch, copy back, free
    points: 35
    function: vector_sqrt_host
    baseline: null
    timed_case: null
    cases:
      - {n: 0}
      - {n: 1}
      - {n: 257}
      - {n: 257, failing_malloc: 1}  # The device has no room for the first allocation,
      - {n: 257, failing_malloc: 2}  # or for the second.
      - {n: 257, failing_copy: 1}
      - {n: 257, failing_launch: 1}
      - {n: 257, failing_copy: 2}
      - {n: 1000, data: wide}
      - {n: 100003}
    rules:
      - counter: [square_roots, reciprocal_square_roots]
        per: n
        at_least: 1
        reason: The kernel, not the CPU, should take every root.
      - counter: working_threads
        at_least: 2048
        reason: Spread the work over many blocks, as in step 1.
    hints:
      - You need four pointers, two for the host and two for the device. Which does the kernel get?
      - when: wrong
        text: cudaMalloc and cudaMemcpy count bytes, not elements.
      - when: [api-error, crashed]
        text: cudaMemcpy takes the destination first, like an assignment.
      - when: [failing_malloc=1, failing_malloc=2]
        text: >-
          If the second cudaMalloc fails, the first array still has to be freed. Start both pointers
          as nullptr, which cudaFree accepts, and free them on every path.

  - id: 3_grid_stride
    title: A grid-stride loop
    points: 30
    speedup: {sim: 20, H100: 20}
    rules:
      - counter: blocks
        at_most: 2048
        every_case: true
        essential: true
        reason: Keep the grid small, counted over all launches, and let each thread loop over several elements.
      - counter: global_load_sectors
        per: n
        at_most: 0.32
        reason: >-
          Only one thread should read each element, and neighbouring threads should read neighbouring
          elements, so that all 4 doubles of a sector are used.
    hints:
      - Start each thread at its element of step 1. Which is the first element that no thread has then?
      - The grid has gridDim.x blocks of blockDim.x threads.
      - when: global_load_sectors
        text: >-
          Write down the first two elements of threads 0 and 1. Are theirs side by side in each trip?
          Does any other thread take them too?
      - when: too-slow
        text: >-
          If it is right but slow, count your blocks. An H100 has room for 132 x 8 blocks of 256
          threads.

  - id: 4_challenge
    title: As fast as a copy
    optional: true
    speedup: {sim: 20, H100: 20}
    rules:
      - counter: global_load_requests
        per: n
        at_most: 0.02
        reason: Each lane should load two doubles with one instruction.
    hints:
      - Start from step 1, with one thread for each pair. make_double2 builds the value to store.
      - when: [out-of-bounds, wrong]
        text: If n is odd, one thread has a single double left, and must not load a pair.
