format: 1
title: Memory spaces

baseline: baseline.cu

steps:
  - id: 1_roofline
    title: Place a kernel on the roofline
    points: 20
    function: place
    baseline: null
    cases:
      - {gpu: T4, n: 1000, rounds: 1}
      - {gpu: T4, n: 1, rounds: 1000}
      - {gpu: A100, n: 1000003, rounds: 20}
      - {gpu: RTX4090, n: 1000003, rounds: 600}
      - {gpu: H100, n: 2000000000, rounds: 100}
      - {gpu: imaginary, n: 2000000000, rounds: 100000}
      - {gpu: imaginary, n: 2147483647, rounds: 2147483647}
    hints:
      - Peak arithmetic is SMs times lanes times 2 flops times the clock. 1,000,000 kHz are 1 GHz.
      - Bandwidth is the bus's width in bytes times 2 times the memory's clock.
      - Count for one thread. How many floats does it load and store, and how many flops are in a round?
      - Flops over GFLOP/s, and bytes over GB/s, are both in nanoseconds. The larger is the least time.
      - An int ends at 2,147,483,647. Begin each product with a double, such as 2.0.
      - when: gpu=H100
        text: >-
          Two things are new in this case. Capability 9.0 is later than 8.6, although its minor is less.
          And n times anything is too large for an int.

  - id: 2_registers
    title: From local memory to registers
    points: 20
    function: median_filter
    cases:
      - {n: 0, width: 3}
      - {n: 1, width: 1}
      - {n: 2, width: 3}
      - {n: 33, width: 5}
      - {n: 70, width: 7, data: ties}
      - {n: 71, width: 5, data: huge}
      - {n: 255, width: 9}
      - {n: 256, width: 11}
      - {n: 257, width: 13}
      - {n: 1001, width: 15}
    timed_case: {n: 262144, width: 15}
    large_cases: [{n: 8388608, width: 3}]
    speedup: {sim: 3, H100: 3}
    rules:
      - counter: [local_requests, shared_load_requests]
        at_most: 0
        every_case: true
        essential: true
        reason: The window should be in registers, and in neither local nor shared memory.
      - counter: global_load_bytes
        per: [n, width]
        at_most: 4.5
        essential: true
        reason: Load each sample of the window once.
    hints:
      - Every loop of the kernel ends at `width`, which the compiler does not know. Nor width / 2.
      - Make the kernel a template <int Width>, and put Width wherever `width` was.
      - The host chooses with a switch, which has a case for each of the widths 1, 3, ... 15.
      - when: local_requests
        text: >-
          One unknown index is enough to keep the array in memory. Look at the last line too, and put
          #pragma unroll before each loop.

  - id: 3_constant
    title: Constant memory, and when it backfires
    points: 20
    function: calibrate
    cases: [{n: 0}, {n: 1}, {n: 33, calls: 2}, {n: 256}, {n: 1001}]
    timed_case: {n: 2097152}
    large_cases: [{n: 8388608}]
    speedup: {sim: 1.4, H100: 1.4}
    rules:
      - counter: constant_load_addresses
        per: constant_load_requests
        at_most: 1
        essential: true
        reason: Constant memory is for what all lanes of a warp read at the same address.
      - counter: [global_load_requests, shared_load_requests, warp_collectives]
        per: n
        at_most: 0.5
        essential: true
        reason: The curve should come from constant memory, without a request to L1 for each term.
      - counter: [global_load_bytes, shared_load_bytes]
        per: n
        at_most: 40
        essential: true
        reason: The curve should come from constant memory, also where a thread takes several readings.
    hints:
      - In curve[k], k is the same for all lanes. Is `sensor`?
      - The two tables of the baseline should change places.
      - when: calls=2
        text: In this case the tables change between two calls, and their addresses stay the same.
      - when: constant_load_addresses
        text: Pass `cubics` to the kernel as a plain pointer. L1 serves many addresses at once.
      - when: global_load_requests
        text: Declare a __constant__ array of `terms` floats, and fill it as the baseline fills its own.

  - id: 4_occupancy
    title: Hide latency with more warps
    points: 20
    function: echo
    cases: &echo_cases
      - {ticks: 0, channels: 3, delay: 1}
      - {ticks: 3, channels: 0, delay: 1}
      - {ticks: 1, channels: 1, delay: 1}
      - {ticks: 5, channels: 2, delay: 2}
      - {ticks: 4, channels: 64, delay: 9}
      - {ticks: 32, channels: 65, delay: 3}
      - {ticks: 70, channels: 3, delay: 7}  # Next to the usual sizes of a batch.
      - {ticks: 70, channels: 3, delay: 15}
      - {ticks: 70, channels: 3, delay: 16}
      - {ticks: 70, channels: 3, delay: 31}
      - {ticks: 77, channels: 301, delay: 20}
      - {ticks: 203, channels: 130, delay: 97}
      - {ticks: 403, channels: 70, delay: 192}
    timed_case: {ticks: 16, channels: 262144, delay: 3}
    large_cases: &large_echo_cases
      - {ticks: 2, channels: 4194304, delay: 1}
      - {ticks: 131072, channels: 3, delay: 5}
    speedup: {sim: 2, H100: 2}
    rules:
      - counter: occupancy
        at_least: 0.6
        essential: true
        reason: Most of an SM's 64 places for warps should be taken.
      - counter: shared_load_bytes
        per: [ticks, channels]
        at_least: 2
        essential: true
        reason: Keep the last results in shared memory, as the baseline does.
      - counter: dynamic_shared_bytes
        at_least: 256
        essential: true
        reason: Keep the ring in dynamic shared memory, whose size the launch sets.
    hints:
      - How many of the ring's 192 rows does a delay of 3 use? How many such blocks fit in 228 KiB?
      - Only the declaration of the ring and the launch have to change.
      - when: out-of-bounds
        text: The third number of a launch is in bytes, and is for the whole block.
      - when: [delay=192, api-error]
        text: 192 floats for each of 64 threads are 48 KiB already, so a block can be no larger.
      - when: occupancy
        text: The profile's line on occupancy names the limit. An SM holds at most 32 blocks.

  - id: 5_prefetch
    title: Hide latency within a thread
    points: 20
    function: echo
    cases: *echo_cases
    timed_case: {ticks: 256, channels: 8192, delay: 3}
    large_cases: *large_echo_cases
    speedup: {sim: 2.5, H100: 2.5}
    rules:
      - counter: working_threads
        per: channels
        at_most: 1.1
        essential: true
        reason: This step is about one thread for each channel, with several loads under way.
      - counter: local_requests
        per: [ticks, channels]
        at_most: 0.001
        reason: The batch should be in registers.
    hints:
      - The outer loop moves 16 ticks at a time. In it are two loops from 0 to 16, one of them all loads.
      - when: out-of-bounds
        text: In the last batch, guard both the load and the store with `first + k < ticks`.
      - when: [too-slow, local_requests]
        text: >-
          Count both inner loops from 0 to a constant, with #pragma unroll, and test for the end with an
          `if` inside them. The first must do nothing with a sample but keep it.
