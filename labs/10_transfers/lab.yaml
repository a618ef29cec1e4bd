format: 1
title: Transfers

# The bus and the host's memory differ much between machines, so every threshold lies far below
# what a good answer reaches, and the rules say what the step is about.
baseline: baseline.cu

steps:
  - id: 1_timing
    title: Time a product with its copies
    points: 20
    function: timed_product
    baseline: null
    cases: [{n: 0}, {n: 1}, {n: 3}, {n: 35}]
    timed_case: {n: 320}
    hints:
      - Four events mark off three spans. Each span is between an event and the next.
      - when: [api-error, n=1]
        text: cudaEventElapsedTime needs two events that were created, recorded and then waited for.
      - when: n=0
        text: A grid of no blocks is an error. With n = 0, return before you do anything.
      - when: [n=35, n=320]
        text: >-
          If a time is too long, look at what else lies between its two events. If it is too short,
          at what does not: to_device_ms covers both A and B.

  - id: 2_batch
    title: Batch small copies
    points: 20
    function: measure_clips
    cases:
      - {count: 0, longest: 5}
      - {count: 3, longest: 0}
      - {count: 1, longest: 9}
      - {count: 20, longest: 2}
      - {count: 67, longest: 300}
    timed_case: {count: 1024, longest: 64}
    large_cases:
      - {count: 131072, longest: 127}
      - {count: 3, longest: 131072}
    speedup: {sim: 5, H100: 5}
    rules:
      - counter: [copies_to_device, copies_to_host]
        at_most: 8
        essential: true
        reason: All the samples should cross in one copy, and so should the starts and the peaks.
      - counter: global_load_bytes
        per: [count, longest]
        at_least: 1.5
        essential: true
        reason: The kernel should look at every sample.
    hints:
      - The baseline's `starts` already says where each clip belongs in the packed array.
      - >-
        packed.insert(packed.end(), first, last) appends the floats from the pointer `first` up to
        `last`. After the loop, copy from packed.data().
      - when: [wrong, out-of-bounds]
        text: >-
          Each clip is somewhere else, so only clips[i].samples leads to it. And cudaMemcpy counts
          bytes, not floats.

  - id: 3_stay
    title: Keep the data on the device
    points: 20
    function: polish
    cases:
      - {n: 0, passes: 2}
      - {n: 5, passes: 0}
      - {n: 1, passes: 1}
      - {n: 2, passes: 2}
      - {n: 257, passes: 3}
      - {n: 5003, passes: 6}
    timed_case: {n: 262144, passes: 8}
    large_cases: [{n: 8388608, passes: 1, peak: last}]
    speedup: {sim: 4.5, H100: 4.5}
    rules:
      - counter: [bytes_to_device, bytes_to_host]
        per: n
        at_most: 8.1
        reason: Each sample has 4 bytes, and should cross the bus once in each direction.
      - counter: global_store_bytes
        per: [n, passes]
        at_least: 4.4
        essential: true
        reason: Run every pass on the device, and the division too.
    hints:
      - The three parts of scratch begin at scratch, scratch + n and scratch + 2 * n.
      - >-
        Keep two pointers, `current` and `next`. Smooth from the first to the second, and then
        std::swap them, so that `current` always has the sound.
      - when: [uninitialized, invalid-pointer]
        text: raise_peak only raises. The peak starts as garbage, until you cudaMemset it to 0.
      - when: race
        text: smooth reads a sample's neighbours while other threads write. It needs two arrays.

  - id: 4_pinned
    title: Pinned memory
    points: 20
    function: edit_live
    cases:
      - {n: 0, rounds: 0}
      - {n: 5, rounds: 0}
      - {n: 1, rounds: 1}
      - {n: 257, rounds: 3}
      - {n: 5003, rounds: 5}
    timed_case: {n: 262144, rounds: 64}
    large_cases: [{n: 8388608, rounds: 1}]
    speedup: {sim: 1.5, H100: 1.5}
    rules:
      - counter: pageable_bytes
        per: [n, rounds]
        at_most: 0.2
        essential: true
        reason: The plug-in's buffer should be pinned.
      - counter: bytes_to_host
        per: [n, rounds]
        at_least: 3.9
        essential: true
        reason: A real plug-in may read any sample, so all of them must go to the host in every round.
      - counter: bytes_to_device
        per: [n, rounds]
        at_least: 3.9
        essential: true
        reason: It may also change any sample, so all of them must come back.
      - counter: staged_bytes
        per: [n, rounds]
        at_most: 1
        essential: true
        reason: Let the plug-in work in the pinned buffer itself.
      - counter: global_store_bytes
        per: [n, rounds]
        at_least: 4
        essential: true
        reason: Fade the sound on the device in every round.
    hints:
      - Only the buffer changes. Where the baseline has a std::vector, have a float* from cudaMallocHost.
      - when: api-error
        text: Each way to pin memory has its own call to give it back, and cudaFree is neither.
      - when: too-slow
        text: Pin once, before the first round, and give the memory back after the last.
      - when: race
        text: >-
          With pinned memory, cudaMemcpyAsync returns before it has copied anything. The plug-in needs
          the whole buffer, so use cudaMemcpy.

  - id: 5_streams
    title: Overlap copies and kernels
    points: 20
    function: distort
    cases: [{n: 0}, {n: 1}, {n: 5}, {n: 256}, {n: 2049}, {n: 10007}]
    timed_case: {n: 4194304}
    large_cases: [{n: 8388608}]
    speedup: {sim: 1.25, H100: 1.25}
    rules:
      - counter: overlapped_bytes
        per: n
        at_least: 2
        essential: true
        reason: At least a quarter of the 8 bytes that each sample moves should cross while a kernel runs.
    hints:
      - >-
        A chunk that begins at sample `first` uses in + first, scratch + first and out + first. The
        kernel takes the chunk's own pointer and size.
      - >-
        With chunks of ceil_div(n, 8) samples, the last is shorter, and some may be empty. Skip those:
        a grid of no blocks is an error.
      - when: overlapped_bytes
        text: >-
          Do both copies and the launch name the chunk's stream? Is every wait after the loop? Does each
          chunk have another stream than the one before?
      - when: race
        text: Two streams run in no fixed order, so no two chunks may use the same part of scratch.
