format: 1
title: Divergence

steps:
  - id: 1_regroup
    title: Regroup a branch by warp
    points: 25
    function: hash_fields
    baseline: baseline_fields.cu
    cases: [{n: 0}, {n: 1}, {n: 4}, {n: 7}, {n: 33}, {n: 128}, {n: 130}, {n: 4097}, {n: 5003}]
    timed_case: {n: 1048576}
    large_cases: [{n: 8388608}]
    speedup: {sim: 2, H100: 2}
    rules:
      - counter: thread_instructions
        per: warp_instructions
        at_least: 28
        reason: Nearly all 32 lanes should be active in every instruction.
    hints:
      - 128 words are 32 records. How would four warps share them, so that each has one kind of field?
      - Within a block, threadIdx.x / 32 is the warp and threadIdx.x % 32 the lane.
      - Let the warp choose the field and the lane the record. Guard the word's index, not the thread's.

  - id: 2_tree_sum
    title: A tree sum with sequential addressing
    points: 30
    function: array_sum
    baseline: baseline_sum.cu
    cases:
      - {n: 0}
      - {n: 1}
      - {n: 2}
      - {n: 33, data: fractions}
      - {n: 512}
      - {n: 513}
      - {n: 1025, data: fractions}
      - {n: 20011}
    timed_case: {n: 4194304}
    large_cases: [{n: 8388608}]
    speedup: {sim: 0.3, H100: 0.3}
    rules:
      - counter: shared_load_bytes
        per: shared_load_requests
        at_least: 28
        essential: true
        reason: The threads that add should be neighbours, so that most warps are all busy or all idle.
      - counter: serial_shared_loads
        at_most: 12
        essential: true
        reason: Add in rounds with a barrier between them, and not in one long loop.
      - counter: shared_bank_conflicts
        per: shared_load_requests
        at_most: 0.05
        essential: true
        reason: Neighbouring threads should add neighbouring words.
      - counter: working_threads
        at_least: 8192
        essential: true
        reason: Give the tree sum a grid that fills the GPU.
      - counter: shared_load_bytes
        per: working_threads
        at_least: 1.5
        at_most: 36
        essential: true
        reason: Build the tree in shared memory, where only the threads that add should load.
    hints:
      - With 512 sums there are 256 additions to make. Give them to threads 0 to 255.
      - Thread t keeps its result in sums[t]. Which word should it add, so that none is used twice?
      - when: [barrier, race, too-slow]
        text: >-
          Every thread must reach the barrier of every round. If it is right but slow, keep the
          blocks large, since each ends with an atomic on the same float.

  - id: 3_uneven
    title: Group uneven work
    points: 45
    function: stretch_keys
    baseline: baseline_keys.cu
    cases:
      - {n: 0}
      - {n: 1}
      - {n: 33, jobs: longest}
      - {n: 257, jobs: any}
      - {n: 1024}
      - {n: 1025, jobs: longest}
      - {n: 5003, jobs: any}
    timed_case: {n: 262144}
    large_cases: [{n: 8388608, jobs: shortest}]
    speedup: {sim: 1.4, H100: 1.4}
    rules:
      - counter: thread_instructions
        per: warp_instructions
        at_least: 14
        reason: The lanes of a warp should have jobs of about the same length.
    hints:
      - atomicAdd returns the count as it was. That gives each job of a group a different number from 0.
      - A job's place is that number plus the sizes of all the groups before its own.
      - when: [race, barrier, wrong]
        text: >-
          You need three barriers, after clearing the counts, after counting and after writing the
          indices. Let a thread past the end sort its index as a short job, and skip it at the very
          end.
      - when: too-slow
        text: >-
          If it is right but slow, use larger blocks. A block needs enough long jobs to fill a warp.

  - id: 4_challenge
    title: A sum at the speed of memory
    optional: true
    function: array_sum
    baseline: baseline_sum.cu
    cases: [{n: 0}, {n: 1}, {n: 4}, {n: 35, data: fractions}, {n: 8192}, {n: 8193}, {n: 20011}]
    timed_case: {n: 4194304}
    large_cases: [{n: 8388608}]
    speedup: {sim: 2, H100: 2}
    rules:
      - counter: global_load_requests
        per: n
        at_most: 0.01
        reason: Each lane should load four values with one instruction.
      - counter: warp_collectives
        at_least: 1
        reason: Combine the lanes of a warp with shuffles.
    hints:
      - A thread's four float4s lie a block's width apart, so that each load is coalesced.
      - when: [warp-mask, out-of-bounds, wrong]
        text: >-
          A thread past the end loads nothing, but it still takes part in the shuffles, with a sum
          of 0.
