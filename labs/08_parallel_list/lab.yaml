format: 1
title: A parallel linked list

# Unless a case says otherwise, the n elements lie in random slots among n / 4 erased ones ("holes"),
# and an operation picks a tenth of them.
stall_limit: 5000000

steps:
  - id: 1_scan
    title: The prefix sum
    points: 20
    function: prefix_sum
    baseline: baseline.cu
    cases:
      - {n: 0}
      - {n: 1}
      - {n: 5}
      - {n: 33}
      - {n: 1023}
      - {n: 1024}  # Its 1,025 outputs need one more tile than its inputs do.
      - {n: 2049}
      - {n: 70001}
    timed_case: {n: 2000003}
    large_cases: [{n: 8388608}]
    speedup: {sim: 2, H100: 2}
    rules:
      - counter: [shared_load_requests, shuffles]
        per: n
        at_least: 0.005
        essential: true
        reason: Scan each tile within its block, with shuffles or in shared memory.
    hints:
      - There are n + 1 outputs. Let the thread for out[n], and all after it, take 0 as their input.
      - >-
        Scan within each warp with __shfl_up_sync, put the warps' totals in shared memory, and let one
        warp scan those. A sum that includes your own element, less that element, is the one you want.
      - >-
        The tiles' totals are an array like any other, so prefix_sum can call itself on them, with other
        parts of spare as its output and its spare. Stop when there is one tile.

  - id: 2_read
    title: Read by position
    points: 5
    function: read_at
    cases:
      - {n: 0, positions: all}
      - {n: 1, positions: all}
      - {n: 5, positions: 0}
      - {n: 5, positions: 300}
      - {n: 1031, positions: 7}
      - {n: 20011, positions: all}
    large_cases:
      - {n: 8388604, holes: 3, slots: in_order, positions: all}
      - {n: 5, positions: 1048576}
    rules:
      - counter: global_load_requests
        per: n
        at_most: 0.25
        reason: Give each position a thread, and use the index. Nobody needs to follow a link.
      - counter: working_threads
        per: n
        at_least: 0.25
        reason: Give each position a thread.
      - counter: busiest_thread_loads
        at_most: 64
        reason: No thread should read more than a few positions.
    hints:
      - A position is not a slot. Which array turns one into the other?
      - when: [out-of-bounds, wrong]
        text: >-
          There are count outputs, which may be more or fewer than the list has elements, or none.

  - id: 3_index
    title: Build the index by list ranking
    points: 20
    function: build_index
    baseline: baseline.cu
    cases:
      - {n: 0}
      - {n: 1, holes: 0}
      - {n: 3, holes: 0, slots: in_order}
      - {n: 5}
      - {n: 256, holes: 0}
      - {n: 257, holes: 0}  # One more than eight rounds can reach.
      - {n: 40, holes: 700}
      - {n: 3001}
    timed_case: {n: 200000}
    large_cases: [{n: 1048572, holes: 3, slots: in_order}]
    speedup: {sim: 40, H100: 40}
    hints:
      - >-
        A node whose target is the anchor must not change any more. That needs no `if`, when the anchor
        is its own target at distance 0. Treat slots that are not live in the same way.
      - when: [race, wrong]
        text: >-
          A round reads one pair of scratch arrays and writes the other. Swap the pointers on the
          host.
      - The last element is 1 link from the anchor, and the first is list.size links from it.

  - id: 4_insert
    title: Insert after many elements at once
    points: 20
    function: insert_after
    baseline: baseline.cu
    cases:
      - {n: 0, children: 1}
      - {n: 1, children: 1, pick: all, holes: 0}
      - {n: 3, children: 2, pick: every_subset, holes: 3}
      - {n: 40, children: 3, pick: all, room: exact}
      - {n: 40, children: 3, pick: all, room: one_short}
      - {n: 300, children: 1, holes: 200}
      - {n: 300, children: 70, pick: ends}
      - {n: 3001, children: varying, pick: most}
    timed_case: {n: 200000, children: varying, holes: 20000}
    large_cases:
      - {n: 1048569, holes: 0, slots: in_order, children: 1, pick: ends, room: exact}
      - {n: 1, holes: 0, children: 1048574, pick: all, room: exact}
    speedup: {sim: 200, H100: 200}
    rules:
      - counter: [global_atomics, shared_atomics]
        per: n
        at_most: 0.01
        essential: true
        reason: Share the slots out with a prefix sum, not with an atomic for each parent or warp.
    hints:
      - when: wrong
        text: Slots that are not live hold garbage, which may look like a parent. Count 0 for them.
      - >-
        Child number k gets the k-th slot from the top of the stack if there is one, and otherwise a
        fresh slot. One parent's children may get some of each.
      - when: [race, wrong]
        text: >-
          While you link, other threads fill free slots and make them live. So do not ask list.live
          who is a parent. Ask the counts, which nobody is changing.

  - id: 5_erase_at
    title: Erase by position
    points: 10
    function: erase_at
    baseline: baseline.cu
    cases:
      - {n: 0}
      - {n: 1, pick: all}
      - {n: 4, pick: every_subset}
      - {n: 300, pick: ends, holes: 0}
      - {n: 513, pick: all}
      - {n: 3001, pick: most}
    timed_case: {n: 200000, pick: long_run}
    large_cases: [{n: 1048572, holes: 3, slots: in_order, pick: all}]
    speedup: {sim: 200, H100: 200}
    hints:
      - Thread i can use entry free_count + i of the stack, so it needs no prefix sum.
      - A run begins at i if positions[i - 1] is not positions[i] - 1. Only its first thread writes a link.
      - >-
        Within a run, positions[i] - i stays the same, and from run to run it rises. A binary search
        finds where the run ends.

  - id: 6_erase_if
    title: Erase by predicate
    points: 20
    function: erase_if
    baseline: baseline.cu
    cases:
      - {n: 0}
      - {n: 1, pick: all}
      - {n: 4, pick: every_subset}
      - {n: 300, pick: none}
      - {n: 300, pick: ends, holes: 0}
      - {n: 513, pick: all}  # One more than nine rounds can cross.
      - {n: 3001, pick: most}
    timed_case: {n: 200000, pick: long_run}
    large_cases: [{n: 1048572, holes: 3, slots: in_order, pick: all}]
    speedup: {sim: 70, H100: 70}
    rules:
      - counter: [global_atomics, shared_atomics]
        per: n
        at_most: 0.01
        essential: true
        reason: Number the erased slots with a prefix sum, not with an atomic for each one or each warp.
    hints:
      - A prefix sum over "1 if erased, else 0" gives each erased node its place on the stack, and the total.
      - >-
        Give an erased node its next as a target, and everything else itself. Then jump as in step 3: a
        target stops moving when it gets to a survivor. No run is longer than the total.
      - A survivor's new next is the target of its old next. The anchor is a survivor, though it is not live.

  - id: 7_grow
    title: Move to a larger pool
    points: 5
    function: grow
    cases:
      - {n: 0, more: 1}
      - {n: 7, more: 1, holes: 0}
      - {n: 5, more: 1000, holes: 300}
      - {n: 20011, more: 5000}
    large_cases:
      - {n: 8388000, holes: 5, slots: in_order, more: 597}
      - {n: 5, more: 1000000}
    rules:
      - counter: global_store_requests
        per: n
        at_most: 0.5
        reason: Give each slot a thread, or use cudaMemcpy. Nobody needs to follow a link.
      - counter: busiest_thread_loads
        at_most: 64
        reason: No thread should move more than a few slots.
    hints:
      - A link is a slot's number, not its address. What happens to it if every node keeps its number?
      - when: wrong
        text: >-
          Copy the anchor's link and the stack too. What must live say about the slots that are new?
