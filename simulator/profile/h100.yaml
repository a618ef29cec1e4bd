# An H100 80GB HBM3 (SXM), as the simulator sees it. docs/simulator.md explains the model.
format: 1
name: H100
product: NVIDIA H100 80GB HBM3

multiprocessors: 132
clock_mhz: 1980
memory_clock_mhz: 2619
memory_bus_bits: 5120
l2_bytes: 52428800
warps_per_multiprocessor: 64
blocks_per_multiprocessor: 32
registers_per_multiprocessor: 65536
shared_per_multiprocessor: 233472
shared_reserved_per_block: 1024
shared_per_block: 49152
shared_per_block_opt_in: 232448

# What caches keep in practice. Each half of L2 holds its own copy of what both halves read.
l1_lines: 1024
l2_lines: 262144

# Warp instructions that a multiprocessor starts in a cycle.
pipes: {issue: 4, integer: 2, multiply: 2, fp32: 4, fp64: 2, special: 0.5, memory: 1}

# What one PTX instruction becomes: machine instructions in all, those on its main pipe, and cycles
# until its result is ready. Memory adds its own latency.
work:
  integer: {instructions: 1, pipe: integer, on_pipe: 0.7, latency: 5}
  integer64: {instructions: 1.2, pipe: integer, on_pipe: 0.8, latency: 6}
  multiply: {instructions: 1, pipe: multiply, on_pipe: 1, latency: 5}
  multiply64: {instructions: 4, pipe: multiply, on_pipe: 4, latency: 15}
  divide: {instructions: 18, pipe: special, on_pipe: 3, latency: 120}
  divide64: {instructions: 30, pipe: special, on_pipe: 3, latency: 160}
  fp32: {instructions: 1, pipe: fp32, on_pipe: 1, latency: 4}
  fp32_divide: {instructions: 11, pipe: special, on_pipe: 2, latency: 60}
  fp32_root: {instructions: 10, pipe: special, on_pipe: 1, latency: 50}
  fp64: {instructions: 1, pipe: fp64, on_pipe: 1, latency: 8}
  fp64_divide: {instructions: 17, pipe: fp64, on_pipe: 8, latency: 120}
  fp64_root: {instructions: 18, pipe: fp64, on_pipe: 8, latency: 110}
  special: {instructions: 3, pipe: special, on_pipe: 1, latency: 25}
  convert: {instructions: 1, pipe: special, on_pipe: 1, latency: 18}
  memory: {instructions: 1, pipe: memory, on_pipe: 0, latency: 0}
  collective: {instructions: 1, pipe: memory, on_pipe: 1, latency: 25}
  barrier: {instructions: 1, pipe: issue, on_pipe: 0, latency: 40}
  fence: {instructions: 3, pipe: issue, on_pipe: 0, latency: 700}
  branch: {instructions: 1, pipe: issue, on_pipe: 0, latency: 12}

# In cycles.
l1_latency: 32
l2_latency: 280
dram_latency: 760
block_start_latency: 300
constant_cycles: 2  # for each further address that a warp reads
shared_atomic_cycles: 1  # for each lane on the busiest bank
emulated_atomic_factor: 6  # shared atomics that become a CAS loop

dram_gb_per_s: 3100
l2_read_ns: 0.005  # a sector
l2_write_ns: 0.017  # a line, whole or in part
atomic_ns: 0.59  # a sector, at the slice of L2 that owns it
atomic_request_ns: 0.76  # the least that a warp's request takes there
atomic_slice_bytes: 512
atomic_slices: 48
block_start_ns: 0.6

# Resources never overlap perfectly: their times combine as a norm with this exponent.
overlap: 4
kernel_us: 2.0  # what any kernel takes
launch_gap_us: 1.2  # between one operation and the next

copy_us: 7
pageable_to_device_gb_per_s: 5.8
pageable_to_host_gb_per_s: 10.3
pinned_to_device_gb_per_s: 43
pinned_to_host_gb_per_s: 49
