// Times a step on a real GPU. stopwatch.cu is linked only into programs for one.
#pragma once

namespace gpulab::harness {

/// Time enough for the host to enqueue the whole step. The simulator allows the same.
inline constexpr long long head_start_us = 500;

/// Empties the L2 cache and starts the clock.
[[gnu::weak]] void start_stopwatch();
/// Waits for all that the step started, and returns its microseconds.
[[gnu::weak]] double stop_stopwatch();

}  // namespace gpulab::harness
