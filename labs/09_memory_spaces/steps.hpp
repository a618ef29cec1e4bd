// Lab 09: the functions that you write. Every pointer comes from cudaMalloc, and any size may be 0.
#pragma once

// What CUDA says about a GPU, in CUDA's own units.
struct Gpu {
  int major;  // Compute capability 8.6 has major 8 and minor 6.
  int minor;
  int multiprocessors;
  int clock_khz;
  int memory_clock_khz;
  int memory_bus_bits;
};

struct Roofline {
  double peak_gflops;  // In single precision. Here and below, giga is 10^9.
  double peak_gb_per_s;
  double ridge;      // In flops a byte.
  double intensity;  // The kernel's flops a byte.
  double least_us;   // The least time that the kernel can take, in microseconds.
};

// Step 1. Places the kernel of iterate.cuh, with these arguments, on the roofline of `gpu`.
// Here n is at least 1, and any n and `rounds` that fit an int may come.
Roofline place(Gpu gpu, int n, int rounds);

constexpr int widest_window = 15;

// Step 2. Sets out[i], for i < n, to the median of in[i] to in[i + width - 1]. `width` is odd, from
// 1 to widest_window, and `in` has n + width - 1 finite numbers. `out` starts as garbage.
// n is at most 2^23.
void median_filter(const float* in, float* out, int n, int width);

constexpr int terms = 128;
constexpr int sensors = 64;

// Step 3. Sets out[i] to the sum of two polynomials of readings[i]: the one in `curve`, which has
// `terms` coefficients, and the cubic of its sensor s = sensor_of[i], which is cubics[4 s] to
// cubics[4 s + 3]. Highest powers come first. `out` starts as garbage, and n is at most 2^23.
void calibrate(const float* readings, const unsigned char* sensor_of, float* out, int n,
               const float* curve, const float* cubics);

constexpr int longest_delay = 192;

// Steps 4 and 5. `sound` is ticks x channels, stored row by row, with at most 2^23 elements, at
// most 2^22 channels and at most 2^17 ticks. From the first tick to the last, adds to each sample
// half of the finished one that lies `delay` ticks before it in its channel, if there is one.
// `delay` is from 1 to longest_delay.
void echo(float* sound, int ticks, int channels, int delay);
