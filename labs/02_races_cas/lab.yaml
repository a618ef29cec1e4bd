format: 1
title: Races, atomics and compare-and-swap

steps:
  - id: 1_counter
    title: Repair a racy counter
    points: 15
    function: count_positive
    cases:
      - {n: 0}
      - {n: 1, data: positive}
      - {n: 2, data: positive}
      - {n: 33, data: negative}
      - {n: 257, data: ties}
      - {n: 100003}
    large_cases: [{n: 8388608}]
    rules:
      - counter: global_load_requests
        per: n
        at_most: 0.125
        reason: Keep the threads. A warp should look at 32 values at once, not one thread at all of them.
      - counter: global_atomics
        at_least: 1
        reason: Update the counter with an atomic operation.
      - counter: working_threads
        at_least: 2048
        reason: Share the values among many blocks.
    hints:
      - The update is a read, an addition and a write. What can another thread do between them?
      - when: race
        text: >-
          A barrier does not help, because after it all threads still update at once. Nor does
          volatile.
      - Look through the handout's table of atomics for one that makes the three a single operation.

  - id: 2_float_max
    title: A float maximum from atomicCAS
    points: 25
    function: float_max
    cases:
      - {n: 0}
      - {n: 1}
      - {n: 2, data: rising}
      - {n: 33, data: negative}
      - {n: 35, data: lowest}
      - {n: 257, data: rising}
      - {n: 300, data: ties}
      - {n: 1000, data: negative}
      - {n: 4099, data: rising}
      - {n: 20011}
    large_cases: [{n: 8388608, peak: last}]
    rules:
      - counter: compare_and_swaps
        at_least: 4
        reason: Build the maximum from atomicCAS.
      - counter: compare_and_swaps
        per: global_atomics
        at_least: 0.99
        reason: Use no other atomic on the result than atomicCAS.
      - counter: working_threads
        at_least: 1024
        reason: Keep the threads. With only a few there is nothing to be atomic about.
      - counter: busiest_thread_loads
        per: n
        at_most: 0.25
        reason: Each thread should look at its own values, and no thread at all of them.
      - counter: global_atomic_targets
        at_most: 1
        reason: All threads should compete for the one result.
    hints:
      - atomicCAS returns what it found. How do you tell from that whether it swapped?
      - when: wrong
        text: >-
          When the swap fails, another thread got there first. Your value may still be the larger
          one.
      - Order the values as floats, but give atomicCAS their bits (__float_as_int). A cast to int rounds.

  - id: 3_lock
    title: A lock for a two-word update
    points: 30
    function: find_peak
    cases:
      - {n: 0}
      - {n: 1}
      - {n: 2, data: rising}
      - {n: 33, data: negative}
      - {n: 35, data: lowest}
      - {n: 129, data: rising}
      - {n: 300, data: ties}
      - {n: 4099}
    large_cases: [{n: 8192, peak: last}]
    rules:
      - counter: compare_and_swaps
        at_least: 2
        reason: Take the lock with atomicCAS.
      - counter: fences
        at_least: 4
        reason: A lock needs a fence after it is taken and another before it is released. Acquire and release orders count as fences.
      - counter: working_threads
        at_least: 256
        reason: Keep the threads. With only a few there is nothing to lock out.
      - counter: busiest_thread_loads
        per: n
        at_most: 0.25
        reason: Each thread should look at its own values, and no thread at all of them.
      - counter: blocks
        per: launches
        at_least: 1.5
        reason: Use several blocks. The lock must also work between them.
    hints:
      - Many threads try to change the lock from 0 to 1. What does atomicCAS return to the one that does?
      - when: [race, hang]
        text: >-
          The comparison reads the pair, so it belongs inside the lock too. Does every path release
          it?
      - when: race
        text: >-
          If a race remains, check for a __threadfence() between each of the two atomics and the
          data.

  - id: 4_histogram
    title: A histogram with bins in shared memory
    points: 30
    function: histogram
    baseline: baseline.cu
    cases:
      - {n: 0}
      - {n: 1}
      - {n: 255}
      - {n: 1025}
      - {n: 5003, data: one_bin}
      - {n: 70001}
    timed_case: {n: 8388608}
    large_cases: [{n: 8388608, data: one_bin}]
    speedup: {sim: 15, H100: 15}
    rules:
      - counter: global_atomics
        per: n
        at_most: 0.3
        essential: true
        reason: Count in shared memory, and give each block many more bytes than it has bins to hand in.
      - counter: [shared_atomics, shared_load_bytes]
        per: n
        at_least: 0.5
        essential: true
        reason: Count the bytes in bins that are in shared memory.
    hints:
      - Shared memory starts as garbage, and a block's threads race on it just as on global memory.
      - when: [race, barrier, uninitialized, wrong]
        text: >-
          You need two barriers, and threads with no byte to count must still clear and hand in
          bins.
      - when: too-slow
        text: >-
          A block that counts 256 bytes and then hands in 256 bins has saved nothing. Use a
          grid-stride loop, with about 1,000 blocks of 256 threads.

  - id: 5_challenge
    title: A histogram at the speed of memory
    optional: true
    function: histogram
    baseline: baseline.cu
    cases:
      - {n: 0}
      - {n: 1}
      - {n: 16}
      - {n: 255}
      - {n: 20003, data: one_bin}
      - {n: 70001}
    timed_case: {n: 8388608}
    large_cases: [{n: 8388608, data: one_bin}]
    speedup: {sim: 100, H100: 100}
    rules:
      - counter: global_load_requests
        per: n
        at_most: 0.003
        reason: Each lane should load 16 bytes with one instruction.
    hints:
      - Byte j of a word is (word >> 8 * j) & 0xff. Up to 15 bytes are left after the last uint4.
      - when: race
        text: The counts are still atomic, since every warp of the block has a lane l.
      - when: too-slow
        text: >-
          The columns take 32 KiB to clear and add up, so use few, large blocks. When a thread adds
          up a bin's 32 columns, let it start at its own lane's, or the whole warp reads one bank.
