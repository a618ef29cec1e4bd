#include "simulator/profile/timeline.hpp"

#include <gtest/gtest.h>

namespace gpulab::sim {
namespace {

constexpr Job kernel = {.duration = 10, .call_time = 4};

TEST(Timeline, AHeadStartHidesCallsAndTheClosingWaitIsNotTimed) {
  Timeline timeline;
  timeline.restart(500);
  const double end = timeline.run(kernel, timeline.run(kernel, 0));
  timeline.host_waits_until(end, 3);
  EXPECT_DOUBLE_EQ(timeline.span(), 20);
}

TEST(Timeline, AWaitBetweenLaunchesLeavesTheDeviceIdle) {
  Timeline timeline;
  timeline.restart(500);
  const double end = timeline.run(kernel, 0);
  timeline.host_waits_until(end, 3);
  timeline.run(kernel, end);
  EXPECT_DOUBLE_EQ(timeline.span(), 10 + 3 + 4 + 10);
}

}  // namespace
}  // namespace gpulab::sim
