format: 1
title: Gravity between many bodies

function: accelerate
baseline: baseline.cu
cases:  # Without m, the targets are their own sources.
  - {n: 0, m: 3}
  - {n: 3, m: 0}
  - {n: 1}
  - {n: 2}
  - {n: 1, m: 300}
  - {n: 1031, m: 1}
  - {n: 256}
  - {n: 257}
  - {n: 70, m: 1100}  # Several tiles, however large.
timed_case: {n: 131072, m: 256}
large_cases: [{n: 2, m: 131072}]

steps:
  - id: 1_all_pairs
    title: All pairs in one launch
    points: 25
    speedup: {sim: 4.5, H100: 4.5}
    rules:
      - counter: global_store_sectors
        per: n
        at_most: 4
        reason: Keep a target's sum in registers, and store it once.
      - counter: launches
        at_most: 2
        essential: true
        reason: Work out all the pairs in one launch.
    hints:
      - The baseline's loop over the sources moves into the kernel. What can then move out of the loop?
      - Add to a local variable, and write accelerations[i] after the loop, even if m is 0.
      - when: too-slow
        text: >-
          If it is right but slow, use one sqrtf and one division for each pair, and no pow or
          double.

  - id: 2_tiles
    title: rsqrtf and shared tiles
    points: 35
    speedup: {sim: 7, H100: 7}
    compare_with_cpu: true
    rules:
      - counter: global_load_requests
        per: [n, m]
        at_most: 0.005
        essential: true
        reason: A block should fetch each source once, and its threads should share it.
      - counter: shared_load_bytes
        per: [n, m]
        at_least: 2
        essential: true
        reason: Read the sources from a tile in shared memory.
      - counter: reciprocal_square_roots
        per: [n, m]
        at_least: 0.9
        essential: true
        reason: Use rsqrtf for every pair.
      - counter: [divisions, square_roots]
        per: [n, m]
        at_most: 0.1
        essential: true
        reason: One rsqrtf should replace both the root and the division.
    hints:
      - With inverse = rsqrtf(square), the strength is the mass times inverse three times over.
      - A source of mass 0 pulls on nothing, so it can fill the tile past the end.
      - when: [race, barrier, wrong]
        text: >-
          You need two barriers in each trip. A thread without a target still loads and waits; it
          skips only the final store.
      - when: too-slow
        text: >-
          If it is right but slow, keep tests out of the inner loop, and tiles to 256 sources or
          fewer.

  - id: 3_leapfrog
    title: Leapfrog on the device
    points: 40
    function: simulate
    baseline: null
    cases:
      - {n: 0, ticks: 2}
      - {n: 3, ticks: 0}
      - {n: 1, ticks: 3}
      - {n: 2, ticks: 1}
      - {n: 3, ticks: 70, data: planets}  # About half a year of the inner planet.
      - {n: 33, ticks: 2}
      - {n: 256, ticks: 1}
      - {n: 300, ticks: 6}
    timed_case: {n: 4096, ticks: 2}  # Several blocks, however large.
    large_cases: null
    rules:
      - counter: [bytes_to_device, bytes_to_host]
        at_most: 0
        reason: The bodies should stay on the device from the first tick to the last.
      - counter: launches
        per: ticks
        at_most: 4.5
        reason: A tick needs at most four launches, and one more comes before the first tick.
      - counter: [square_roots, reciprocal_square_roots]
        per: [n, n, ticks]
        at_most: 1.75
        reason: Work out gravity once in each tick, and once before the first.
      - counter: shared_load_bytes
        per: [n, n, ticks]
        at_least: 2
        reason: Work out gravity with the shared tiles of step 2.
      - counter: global_load_requests
        per: [n, n, ticks]
        at_most: 0.01
        reason: A block should fetch each source once, and its threads should share it.
      - counter: working_threads
        per: [n, ticks]
        at_least: 1
        reason: Give each body a thread, and each tick its launches.
      - counter: busiest_thread_loads
        per: n
        at_most: 0.25
        reason: Share the targets among many blocks.
    hints:
      - The first kick needs accelerations, so work them out once before the loop.
      - Both kicks last dt / 2, and the second uses the accelerations at the new positions.
      - when: wrong
        text: A drift must keep w, which is the mass.
      - when: race
        text: >-
          A race means that one block moves a body while another still reads it. Only the end of a
          kernel is a barrier for the whole grid.

  - id: 4_challenge
    title: Two trillion pairs a second
    optional: true
    speedup: {sim: 9, H100: 9}
    rules:
      - counter: shared_load_requests
        per: [n, m]
        at_most: 0.01
        reason: Each read of a source should serve at least four targets.
      - counter: shared_load_requests
        at_least: 1
        reason: Keep the sources in a shared tile.
    hints:
      - A thread's targets lie a block's width apart, so that their loads and stores are coalesced.
      - Keep the targets and their sums in arrays with constant bounds, as in lab 04, and try 4 to 8.
      - when: wrong
        text: If blocks add their parts, clear the accelerations first, even when m is 0.
