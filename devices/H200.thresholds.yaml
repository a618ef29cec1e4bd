# Set by `gpulab calibrate`: each step's least speedup, and what its solution reached.
format: 1
gpu: NVIDIA H200
labs:
  01_vector_sqrt:
    1_first_kernel: {required: 21.8, solution: 353.64}
    3_grid_stride: {required: 20.3, solution: 336.82}
    4_challenge: {required: 22, solution: 371.27}
  02_races_cas:
    4_histogram: {required: 19.4, solution: 124.09}
    5_challenge: {required: 136, solution: 245.48}
  03_atomic_max:
    1_regional: {required: 1.28, solution: 5.93}
    2_shared: {required: 1.46, solution: 10.22}
    3_shuffle: {required: 3.59, solution: 14.61}
  04_matmul:
    1_coalesced: {required: 4.05, solution: 12.15}
    2_shared_tiles: {required: 8.25, solution: 15.16}
    3_register_tiles: {required: 19.2, solution: 35.9}
    4_challenge: {required: 28.1, solution: 45.09}
  05_coalescing:
    1_rows: {required: 2.81, solution: 6.82}
    3_tile: {required: 1.46, solution: 2.8}
    4_banks: {required: 2.84, solution: 6.34}
    5_challenge: {required: 2.68, solution: 6.03}
  06_divergence:
    1_regroup: {required: 2.02, solution: 2.69}
    3_uneven: {required: 1.35, solution: 2.96}
    4_challenge: {required: 3.09, solution: 7}
  07_nbody:
    1_all_pairs: {required: 8.74, solution: 19.6}
    2_tiles: {required: 10.3, solution: 42.66}
    4_challenge: {required: 15.2, solution: 31.96}
  08_parallel_list:
    1_scan: {required: 2.05, solution: 6.35}
    3_index: {required: 40.9, solution: 330.67}
    4_insert: {required: 164, solution: 1250.9}
    5_erase_at: {required: 170, solution: 4049.62}
    6_erase_if: {required: 34.3, solution: 362.3}
  09_memory_spaces:
    2_registers: {required: 2.52, solution: 8.11}
    3_constant: {required: 1.23, solution: 2.04}
    4_occupancy: {required: 1.94, solution: 4.12}
    5_prefetch: {required: 2.06, solution: 5.36}
  10_transfers:
    2_batch: {required: 4.73, solution: 99.12}
    3_stay: {required: 4.47, solution: 7.98}
    4_pinned: {required: 2.02, solution: 5.65}
    5_streams: {required: 1.19, solution: 1.87}
  11_option_pricing:
    2_tiles: {required: 87.3, solution: 557.56}
    3_batch: {required: 3.1, solution: 20.95}
  12_langevin:
    3_ticks: {required: 3.36, solution: 7.77}
    4_fast_math: {required: 8.62, solution: 13.9}
  13_offload:
    2_one_kernel: {required: 3.37, solution: 5.39}
