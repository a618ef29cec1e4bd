// Barriers, warp masks, and waits that never end.
// No clang-tidy: the mistakes are deliberate.
#include "cases.cuh"

MISTAKE(a_barrier_in_each_branch, "barrier", 1, 64) {
  if (Fixed ? data[0] == 0 : t < 32) {
    out[t] = 1;
    __syncthreads();  // <-- here
    out[64 + t] = out[63 - t];
  } else {
    atomicAdd(data + 1, 1);
    __syncthreads();  // <-- here
    atomicAdd(data + 2, 1);
  }
}

MISTAKE(barrier_in_an_uneven_loop, "barrier", 1, 64) {
  for (int k = t; k < (Fixed ? 128 : 100); k += 64) {
    out[k] = k;
    __syncthreads();  // <-- here
  }
  atomicAdd(data, 1);
  __syncthreads();  // <-- here
}

MISTAKE(barrier_inside_the_guard_of_the_last_block, "barrier", 400, 64) {
  const bool has_element = i < 400 * 64 - 10;
  if (Fixed || has_element) __syncthreads();  // <-- here
  atomicAdd(data, 1);
}

MISTAKE(own_lane_not_in_the_mask, "warp-mask", 1, 32) {
  out[t] = __ballot_sync(Fixed ? all_lanes : 0xfffffffe, t % 2);  // <-- here
}

MISTAKE(source_lane_not_in_the_mask, "warp-mask", 1, 32) {
  if (t < 16) out[t] = __shfl_sync(0xffff, t, Fixed ? 15 : 20);  // <-- here
}

MISTAKE(full_mask_inside_a_guard, "warp-mask", 1, 32) {
  if (t < 20) out[t] = __shfl_sync(Fixed ? 0xfffff : all_lanes, t, 0);  // <-- here
  __syncthreads();                                                      // <-- here
  out[32 + t] = 1;
}

MISTAKE(sum_reads_lanes_that_returned, "warp-mask", 1, 32) {
  if (!Fixed && t >= 20) return;
  int sum = t < 20 ? data[t] : 0;
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(all_lanes, sum, gap);  // <-- here
  if (t == 0) out[0] = sum;                                                            // <-- here
}

MISTAKE(flag_never_set, "hang", 2, 32) {
  if (i == 0) atomicExch(data + (Fixed ? 0 : 1), 1);
  while (atomicAdd(data, 0) == 0) {  // <-- here
  }
}

MISTAKE(locks_taken_in_both_orders, "hang", 1, 2) {
  const int first = Fixed ? 0 : t;
  while (atomicCAS(&data[first], 0, 1) != 0) {
  }
  if (!Fixed) __syncthreads();
  while (atomicCAS(&data[1 - first], 0, 1) != 0) {  // <-- here
  }
  atomicExch(&data[1 - first], 0);
  atomicExch(&data[first], 0);
}

MISTAKE(stride_of_zero, "hang", 1, 32) {
  const int stride = (Fixed ? gridDim.x : blockIdx.x) * blockDim.x;
  for (int k = i; k < size; k += stride) atomicAdd(&out[k], 1);  // <-- here
}

MISTAKE(waits_for_blocks_that_cannot_start, "hang", (Fixed ? 8 : 300), 1024) {
  if (t == 0) {
    atomicAdd(data, 1);
    while (atomicAdd(data, 0) < gridDim.x) {  // <-- here
    }
  }
  __syncthreads();  // <-- here
}

CORRECT(whole_blocks_skip_the_barrier, 4, 64) {
  if (blockIdx.x % 2 == 0) return;
  data[i] = i;
  __syncthreads();
  out[i] = data[i ^ 32];
}

CORRECT(spare_threads_return_before_the_barrier, 1, 64) {
  if (t >= 40) {
    out[t] = -1;
    return;
  }
  data[t] = t;
  __syncthreads();
  out[t] = data[39 - t];
}

CORRECT(barrier_in_a_voting_loop, 1, 64) {
  int left = t % 5;
  while (__syncthreads_or(left > 0)) --left;
  out[t] = left;
}

CORRECT(mask_from_a_ballot, 1, 32) {
  const unsigned mask = __ballot_sync(all_lanes, t < 20);
  if (t < 20) out[t] = __shfl_sync(mask, t, 19);
}

CORRECT(partial_last_warp, 1, 40) {
  __syncwarp();
  out[t] = __any_sync(all_lanes, t == 35) + __shfl_sync(all_lanes, t, 0);
}

CORRECT(branches_meet_at_different_warp_barriers, 1, 32) {
  if (t % 2 == 0) {
    data[t] = 1;
    __syncwarp();
    out[t] = data[t + 1];
  } else {
    atomicAdd(&data[t], 2);
    __syncwarp();
    atomicAdd(&out[t], data[t - 1]);
  }
}

CORRECT(first_lane_waits_for_the_last, 1, 32) {
  while (atomicAdd(data, 0) != 31 - t) {
  }
  atomicAdd(data, 1);
}

CORRECT(first_block_waits_for_the_last, 64, 32) {
  if (i == 63 * 32) atomicExch(data, 1);
  if (i == 0) {
    while (atomicAdd(data, 0) == 0) {
    }
  }
}
