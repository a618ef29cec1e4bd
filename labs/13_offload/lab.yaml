format: 1
title: Beating the offloading tool

function: midpoint_area
baseline: baseline.cu
cases:
  - {steps: 1}
  - {steps: 2}
  - {steps: 100, data: pi}
  - {steps: 257}
  - {steps: 5003}  # Several blocks, however large.
timed_case: {steps: 8388608}
large_cases: [{steps: 8388607, data: wide}]  # So coarse that one step more or less shows.

steps:
  - id: 1_two_maps
    title: Fuse the two maps
    points: 25
    speedup: {sim: 0.5, H100: 0.5}
    rules:
      - counter: global_store_sectors
        per: steps
        at_most: 0.3
        essential: true
        reason: Store only the heights. A middle should never leave its register.
      - counter: flops
        per: steps
        at_least: 3
        essential: true
        reason: Work out the height of every step.
    hints:
      - Thread i of the second kernel reads only what thread i of the first wrote. Let one thread do both.
      - Keep the middle in a local variable, and leave the sum's kernel as it is.
      - when: wrong
        text: The middle of step i is from + (i + 0.5) * width, and *area starts as garbage.
      - when: too-slow
        text: Keep the baseline's blocks of 256. Smaller ones leave too few loads under way.

  - id: 2_one_kernel
    title: Fuse the maps into the sum
    points: 45
    speedup: {sim: 4, H100: 4}
    rules:
      - counter: [global_load_sectors, global_store_sectors]
        per: steps
        at_most: 0.05
        essential: true
        reason: Add each height as soon as you have it, and keep no array.
      - counter: flops
        per: steps
        at_least: 3
        essential: true
        reason: Work out the height of every step.
    hints:
      - In the baseline's add_up, put the formula in place of heights[i].
      - when: [race, uninitialized]
        text: >-
          Clear *area before the launch, with cudaMemset. A kernel cannot do it for itself, since no barrier
          holds back its other blocks.
      - when: barrier
        text: A thread without a step must still call add_block_sum, with 0.
      - when: too-slow
        text: >-
          A block reduction costs more than a division, so give each thread dozens of steps. But launch
          enough blocks for 132 multiprocessors.

  - id: 3_arc_length
    title: Fuse across neighbours
    points: 30
    function: arc_length
    baseline: null
    cases:
      - {steps: 1}
      - {steps: 2}
      - {steps: 257}
      - {steps: 20011}
    timed_case: {steps: 1048576}
    large_cases: [{steps: 8388608}]
    rules:
      - counter: [global_load_sectors, global_store_sectors]
        per: steps
        at_most: 0.05
        reason: Keep no array of heights.
      - counter: working_threads
        at_least: 256
        reason: Spread the steps over many threads.
      - counter: [square_roots, reciprocal_square_roots]
        per: steps
        at_least: 0.9
        at_most: 8
        reason: Work out each chord on the device, in one thread.
    hints:
      - Step i runs from x = from + i * width to from + (i + 1) * width.
      - Let a thread work out both ends of its step, although its neighbour needs one of them too.
      - when: wrong
        text: The right end of a thread's step is not the left end of its next one, which lies a whole grid away.
