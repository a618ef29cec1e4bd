format: 1
title: The maximum of an array

function: find_max
baseline: baseline.cu
cases:
  - {n: 0}
  - {n: 1}
  - {n: 5, data: negative}
  - {n: 35, peak: everywhere}
  - {n: 256, peak: last}
  - {n: 257, peak: first}
  - {n: 1024, peak: last}
  - {n: 1027, data: negative, peak: last}
  - {n: 20011, data: negative}
  - {n: 20011, peak: first}
  - {n: 20011, peak: last}
timed_case: {n: 8388608}
large_cases:
  - {n: 1300007, data: negative, peak: last}  # A loop over a full grid goes round, even four ints at a time.
  - {n: 8388608, peak: last}

steps:
  - id: 1_regional
    title: Regional maxima
    points: 30
    speedup: {sim: 1.5, H100: 1.5}
    rules:
      - counter: global_atomic_targets
        at_least: 8
        essential: true
        reason: Spread the atomics over regions, which span many sectors.
      - &merged_on_the_device
        counter: bytes_to_host
        at_most: 16
        essential: true
        reason: Merge the maxima on the device, not on the host.
    hints:
      - when: wrong
        text: >-
          A __device__ array starts as zeros and then keeps its contents. What if all values are
          negative?
      - reset and merge_regions need one thread for each region, which may take more than one block.
      - when: too-slow
        text: >-
          Eight neighbouring ints share one 32-byte sector, and so one queue. Try thousands of
          regions.

  - id: 2_shared
    title: A shared maximum for each block
    points: 30
    speedup: {sim: 1.5, H100: 1.5}
    rules:
      - counter: [shared_atomics, shared_store_requests]
        per: blocks
        at_least: 0.5
        essential: true
        reason: Keep each block's maximum in shared memory.
      - counter: global_atomics
        per: blocks
        at_most: 1.1
        essential: true
        reason: Only one thread of each block should make a global atomic.
      - counter: global_atomics
        per: n
        at_most: 0.02
        essential: true
        reason: Give each block at least 64 elements.
      - *merged_on_the_device
    hints:
      - It is the histogram of lab 02 with a single bin, and has the same three phases.
      - when: [race, barrier, wrong]
        text: >-
          You need two barriers. Every thread should reach both, whether it has an element or not.
      - when: too-slow
        text: Each block still costs one global atomic. Use larger blocks, or a grid-stride loop.

  - id: 3_shuffle
    title: Registers and warp shuffles
    points: 40
    speedup: {sim: 3, H100: 3}
    rules:
      - counter: shuffles
        per: working_threads
        at_least: 0.025
        essential: true
        reason: Combine the lanes of every warp with shuffles.
      - counter: working_threads
        per: n
        at_most: 0.6
        reason: Each thread should reduce several elements in a register.
      - counter: shared_atomics
        per: working_threads
        at_most: 0.1
        reason: Only one lane of each warp should make a shared atomic.
      - counter: global_atomics
        per: blocks
        at_most: 2
        reason: Reduce within the block before going to global memory.
      - counter: shared_store_requests
        per: working_threads
        at_most: 0.1
        essential: true
        reason: Only the maximum of each warp should go through shared memory.
      - *merged_on_the_device
    hints:
      - Start each thread at INT_MIN and run a grid-stride loop with no atomic in it.
      - Shuffle after the loop, where all 32 lanes are together again, by 16, 8, 4, 2 and 1.
      - when: too-slow
        text: >-
          If it is right but slow, too few loads are under way at once. Launch about 1,000 blocks of
          256 threads, or load an int4 at a time.
