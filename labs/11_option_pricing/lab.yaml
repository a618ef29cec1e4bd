format: 1
title: Pricing options on a binomial tree

function: price_option

steps:
  - id: 1_levels
    title: One launch for each level
    points: 25
    cases:
      - {levels: 0}
      - {levels: 1}
      - {levels: 2}
      - {levels: 33}
      - {levels: 257}
    timed_case: {levels: 3100}  # Several blocks, however large.
    large_cases: [{levels: 8192}]
    rules:
      - counter: launches
        per: levels
        at_least: 0.99
        at_most: 1.1
        reason: Launch one kernel for the leaves, and one for each level.
      - counter: working_threads
        per: levels
        at_least: 128
        reason: Share the nodes of each level among many threads.
      - counter: flops
        per: [levels, levels]
        at_least: 0.9
        reason: Work out every node on the device.
    hints:
      - Level k has k + 1 nodes. So there are levels + 1 leaves, and the first step back has `levels` nodes.
      - Keep two pointers into scratch, levels + 1 apart, and swap them after each launch.
      - >-
        `price` is on the device, so the host cannot assign to *price. Copy the root there with
        cudaMemcpyDeviceToDevice.
      - when: race
        text: Node j + 1 is read by thread j, so thread j + 1 must not overwrite it. Write to the other half.
      - when: levels=0
        text: With no levels the only leaf is the root, and it must still reach *price.

  - id: 2_tiles
    title: Many levels for each launch
    points: 45
    baseline: baseline.cu
    cases:
      - {levels: 0}
      - {levels: 1}
      - {levels: 2}
      - {levels: 33}
      - {levels: 256}
      - {levels: 701}  # Several tiles, and a last launch that is not full.
    timed_case: {levels: 2048}
    large_cases: [{levels: 8192}]
    speedup: {sim: 80, H100: 80}
    rules:
      - counter: [shared_load_requests, shuffles]
        per: levels
        at_least: 1
        essential: true
        reason: Work through every level of the tree in shared memory.
      - counter: launches
        per: levels
        at_least: 0.0015
        at_most: 0.1
        reason: Each launch should go back between 16 and 512 levels.
      - counter: thread_instructions
        per: warp_instructions
        at_least: 12
        essential: true
        reason: Share each level's nodes among the threads of the block.
      - counter: global_store_bytes
        per: [levels, levels]
        at_most: 1
        essential: true
        reason: Only the last level of a launch should go to global memory.
      - counter: blocks
        per: launches
        at_least: 1.35
        essential: true
        reason: Give each tile a block of its own, so that the tiles run side by side.
      - counter: busiest_thread_loads
        at_most: 12
        essential: true
        reason: A block should load only one tile.
    hints:
      - A tile of 256 nodes has 256 - depth left at the end, so that is how far apart the tiles start.
      - >-
        Count blocks by their results: the earlier level has nodes - depth of them. The last launch has
        the depth that remains, which may be less.
      - when: [race, barrier]
        text: >-
          A thread must not overwrite a node before its neighbour has read it. Use two barriers in each
          level, or two tiles that take turns. Every thread must reach every barrier.
      - when: [out-of-bounds, uninitialized]
        text: >-
          The last tile reaches past the level's end: fill it with 0, and write out only real nodes.
          The last thread of a tile has no neighbour to read.
      - when: too-slow
        text: A launch costs as much as dozens of levels. Try a depth of half the tile.

  - id: 3_batch
    title: A batch of options
    points: 30
    function: price_batch
    baseline: baseline.cu
    cases:
      - {count: 0, levels: 5}
      - {count: 3, levels: 0}
      - {count: 1, levels: 1}
      - {count: 133, levels: 2}
      - {count: 5, levels: 256}
      - {count: 1, levels: 1024}  # More nodes than a block can have threads.
    timed_case: {count: 1000, levels: 200}
    large_cases: [{count: 70000, levels: 1}]
    speedup: {sim: 2.5, H100: 2.5}
    rules:
      - counter: [shared_load_requests, shuffles]
        per: [count, levels]
        at_least: 1
        essential: true
        reason: Work through every level of each tree in shared memory.
      - counter: global_store_sectors
        per: count
        at_most: 2
        essential: true
        reason: Only the price should leave the block.
      - counter: thread_instructions
        per: warp_instructions
        at_least: 12
        essential: true
        reason: Share each level's nodes among the threads of the block.
    hints:
      - Every thread can call tree_of on options[blockIdx.x] for itself.
      - Thread t takes nodes t, t + blockDim.x, and so on. Keep two levels, and swap the pointers to them.
      - when: out-of-bounds
        text: The third value in <<<...>>> is in bytes, and two levels are 2 * (levels + 1) doubles.
      - when: count=0
        text: A grid of 0 blocks is an error, so return before the launch.
      - when: too-slow
        text: >-
          Idle threads still wait at every barrier, and unused shared memory keeps other blocks off the
          SM. Try 64 or 128 threads, and ask for no more memory than `levels` needs.
