format: 1
title: Langevin dynamics of chains

function: simulate
# For bead 0 in tick 0, the two named seeds give the least u and the greatest.
cases:
  - {chains: 0, beads: 4, ticks: 2}
  - {chains: 2, beads: 3, ticks: 0}
  - {chains: 1, beads: 2, ticks: 1}
  - {chains: 1, beads: 1, ticks: 1, start: frozen, seed: 5617868}
  - {chains: 1, beads: 1, ticks: 1, start: frozen, seed: 1060835}
  - {chains: 150, beads: 8, ticks: 30, start: thawing}  # Early, since equipartition explains most.
  - {chains: 300, beads: 1, ticks: 1, start: frozen}  # Each velocity is one kick, with its budget.
  - {chains: 5, beads: 33, ticks: 7}
  - {chains: 2, beads: 256, ticks: 3}
large_cases:
  - {chains: 3, beads: 5, ticks: 2, table: none}  # Only a finished step gets this far.
  - {chains: 32768, beads: 256, ticks: 1, table: none}
  - {chains: 131072, beads: 2, ticks: 1, table: none}

steps:
  - id: 1_forces
    title: The forces of the springs
    points: 15
    function: spring_forces
    cases:
      - {chains: 0, beads: 4}
      - {chains: 1, beads: 1}
      - {chains: 1, beads: 2}
      - {chains: 3, beads: 1}
      - {chains: 2, beads: 3}
      - {chains: 3, beads: 256}
      - {chains: 171, beads: 33}
    large_cases:
      - {chains: 32768, beads: 256}
      - {chains: 131072, beads: 2}
    rules:
      - counter: working_threads
        per: [chains, beads]
        at_least: 0.25
        reason: Give each bead a thread.
      - counter: global_atomics
        at_most: 0
        reason: Let each bead gather its own force, so that no two threads write to one place.
      - counter: launches
        at_most: 1
        reason: A gather needs only one launch.
    hints:
      - Bead i is number i % beads in its chain. Element i + 1 may belong to the next chain.
      - A spring pulls a bead by stiffness * (the neighbour's position - its own).
      - when: [out-of-bounds, beads=1]
        text: The first bead of a chain has no left neighbour, the last no right one, and one bead can be both.
      - when: chains=0
        text: A grid of 0 blocks is an error, so return before the launch.

  - id: 2_noise
    title: A random generator for each thread
    points: 25
    function: draw_noise
    cases:
      - {count: 0, ticks: 3}
      - {count: 3, ticks: 0}
      - {count: 1, ticks: 1, seed: 0}  # The handout's worked example.
      - {count: 1001, ticks: 16}
      - {count: 1, ticks: 1, seed: 5617868}
      - {count: 1, ticks: 1, seed: 1060835}
      - {count: 1, ticks: 70}
      - {count: 4100, ticks: 4}
    large_cases:
      - {count: 8388608, ticks: 1}
      - {count: 2, ticks: 131072}
    rules:
      - counter: working_threads
        per: count
        at_least: 0.25
        reason: Give each bead a thread.
      - counter: global_store_sectors
        per: [count, ticks]
        at_most: 0.6
        reason: The lanes of a warp should write neighbouring elements.
    hints:
      - when: seed=0
        text: >-
          This is the handout's worked example. printf your two words with %08x, then u, w, the radius
          and the angle, and find the first that differs.
      - In a round, both halves of the product come from the old a. The key grows after it is used.
      - The counter is the bead's index in the whole array, and first_tick + t.
      - when: [count=0, ticks=0]
        text: A grid of 0 blocks is an error, so return before the launch.

  - id: 3_ticks
    title: Many ticks in one launch
    points: 40
    baseline: baseline.cu
    timed_case: {chains: 2048, beads: 64, ticks: 32}
    speedup: {sim: 4, H100: 4}
    rules:
      - counter: launches
        per: ticks
        at_most: 0.25
        essential: true
        reason: Do the ticks in one launch.
      - counter: dram_bytes
        per: [chains, beads, ticks]
        at_most: 4
        essential: true
        reason: Draw the noise in the thread. Reading the table costs 8 bytes.
      - counter: global_store_bytes
        per: [chains, beads, ticks]
        at_most: 4
        essential: true
        reason: Keep the beads in registers, and pass their positions through shared memory.
    hints:
      - Get it right with table[t * chains * beads + i] first, and only then call noise_of in its place.
      - Keep your own position and velocity in registers. Only positions go into shared memory.
      - when: [race, barrier]
        text: >-
          In each tick, all beads must have written before any reads, and all must have read before any
          writes again.
      - when: start=thawing
        text: The counter is the bead's index in the whole array, not in its block, and first_tick + t.
      - when: too-slow
        text: Keep doubles out of the loop, with logf, sinf and 0.5f. Give a block one thread for each bead.

  - id: 4_fast_math
    title: Fast maths within an error budget
    points: 20
    baseline: baseline.cu
    timed_case: {chains: 2048, beads: 64, ticks: 32}
    speedup: {sim: 10, H100: 10}
    rules:
      - counter: dram_bytes
        per: [chains, beads, ticks]
        at_most: 4
        essential: true
        reason: Draw the noise in the thread. Reading the table costs 8 bytes.
      - counter: thread_instructions
        per: [chains, beads, ticks]
        at_most: 135
        essential: true
        reason: Use intrinsics for the logarithm, the sine and the cosine.
      - counter: global_store_bytes
        per: [chains, beads, ticks]
        at_most: 4
        essential: true
        reason: Keep the beads in registers, and pass their positions through shared memory.
    hints:
      - --profile shows each line's share of the time. Begin with the costliest.
      - The root of s is s * rsqrtf(s), unless s is 0.
      - Where u is nearly 1, a GPU's __logf(u) may be 0 or more. fmaxf can keep the root's argument above 0.
      - when: seed=1060835
        text: In this case u is the greatest that there is. What does your root make of its logarithm?
      - when: wrong
        text: >-
          If only the later digits differ, you are over the budget. Keep all ten rounds and all 23 bits,
          and the angle between -pi and pi.
