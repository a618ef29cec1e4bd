#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>

#include "simulator/profile/caches.hpp"
#include "simulator/profile/device_spec.hpp"
#include "simulator/profile/partial_writes.hpp"

namespace gpulab::sim {
namespace {

AccessPattern pattern_of(const std::function<std::uint32_t(int)>& address,
                         LaneMask lanes = all_lanes) {
  PerLane<std::uint32_t> addresses{};
  for (int lane = 0; lane < warp_size; ++lane) addresses[lane] = address(lane);
  AccessPattern pattern;
  std::uint64_t lowest = 0;
  fit_pattern(pattern, addresses.data(), false, lanes, lowest);
  return pattern;
}

TEST(Footprint, NamesEachTouchedSectorOnce) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::uint32_t size = 1U << random() % 5;
    const std::uint32_t reach = 1U << random() % 10;
    const LaneMask lanes = trial % 2 == 0 ? all_lanes : random() | 1;
    const AccessPattern pattern = pattern_of(
        [&](int lane) { return (trial % 3 == 0 ? lane : random() % reach) * size; }, lanes);
    const std::uint64_t base = random() % 512 * size;

    std::map<std::uint64_t, std::uint32_t> expected;
    for (const int lane : LanesOf(lanes)) {
      const std::uint64_t byte = base + pattern.offsets[lane];
      expected[byte / line_bytes] |= 1U << (byte % line_bytes / sector_bytes);
    }
    std::map<std::uint64_t, std::uint32_t> visited;
    Footprint(pattern, size).for_each_line(base, [&](std::uint64_t line, std::uint32_t sectors) {
      EXPECT_TRUE(visited.emplace(line, sectors).second);
    });
    ASSERT_EQ(visited, expected) << trial;
  }
}

TEST(Banks, WavefrontsFollowStrideAndWidth) {
  const auto passes = [](std::uint32_t stride, std::uint32_t size) {
    const BankPasses found =
        bank_passes(pattern_of([&](int lane) { return lane * stride; }), 0, size);
    return std::pair(found.wavefronts, found.conflicts);
  };
  EXPECT_EQ(passes(0, 4), std::pair(1U, 0U));
  EXPECT_EQ(passes(1, 1), std::pair(1U, 0U));
  EXPECT_EQ(passes(8, 4), std::pair(2U, 1U));
  EXPECT_EQ(passes(128, 4), std::pair(32U, 31U));
  EXPECT_EQ(passes(132, 4), std::pair(1U, 0U));
  EXPECT_EQ(passes(8, 8), std::pair(2U, 0U));
  EXPECT_EQ(passes(16, 16), std::pair(4U, 0U));
  EXPECT_EQ(passes(0, 16), std::pair(2U, 0U));
}

TEST(Banks, L1LooksUpFourLinesACycleUnlessBanksConflict) {
  const auto cycles = [](std::uint32_t stride, std::uint32_t size, std::uint32_t lines) {
    return Footprint(pattern_of([&](int lane) { return lane * stride; }), size).l1_cycles(lines);
  };
  EXPECT_EQ(cycles(4, 4, 1), 1);
  EXPECT_EQ(cycles(32, 4, 8), 8);
  EXPECT_EQ(cycles(128, 4, 32), 32);
  EXPECT_EQ(cycles(132, 4, 32), 8);
  EXPECT_EQ(cycles(0, 16, 1), 4);
}

constexpr std::uint32_t cached_lines = 4096;

TEST(L2Cache, KeepsWhatFitsAndWritesBackWhatItEvicts) {
  L2Cache cache(cached_lines * line_bytes);
  Dram dram(default_device_spec());
  for (std::uint32_t line = 0; line < cached_lines; ++line) {
    cache.access({line, 0, 0, 15}, 1, dram);
  }
  for (std::uint32_t line = 0; line < cached_lines; ++line) {
    EXPECT_EQ(cache.access({line, 0, 15, 0}, 1, dram), L2Cache::hit);
  }
  EXPECT_EQ(dram.reads.sectors + dram.writes.sectors, 0);
  for (std::uint32_t line = cached_lines; line < 2 * cached_lines; ++line) {
    cache.access({line, 0, 1, 0}, 1, dram);
  }
  EXPECT_EQ(dram.reads.sectors, 2 * cached_lines);
  EXPECT_EQ(dram.writes.sectors, 4 * cached_lines);
}

TEST(L2Cache, CompletesASectorFromDramUnlessItsBlockDoes) {
  PartialWrites writes;
  std::vector<L2Cache::Request> requests;
  for (int word = 0; word < 8; ++word) writes.add(5, 1, 4, requests);
  writes.add(6, 2, 4, requests);
  writes.flush(requests);
  L2Cache cache(cached_lines * line_bytes);
  Dram dram(default_device_spec());
  for (const L2Cache::Request& request : requests) cache.access(request, 1, dram);
  EXPECT_EQ(requests.size(), 2);
  EXPECT_EQ(dram.reads.sectors, 1);
}

TEST(L2Cache, MakesBlocksOfOneWaveWaitForTheSameFetch) {
  L2Cache cache(cached_lines * line_bytes);
  Dram dram(default_device_spec());
  EXPECT_GT(cache.access({7, 3, 15, 0}, 1, dram), 0);
  EXPECT_EQ(cache.access({7, 3, 15, 0}, 1, dram), 0);
  EXPECT_EQ(cache.access({7, 9, 15, 0}, 1, dram), L2Cache::hit);
  EXPECT_EQ(cache.access({7, 3, 15, 0}, 2, dram), L2Cache::hit);
}

TEST(Occupancy, IsSetByTheScarcestResource) {
  const DeviceLimits& h100 = default_device_spec().limits;
  EXPECT_EQ(resident_blocks(h100, 32, 16, 0), 32);
  EXPECT_EQ(resident_blocks(h100, 256, 32, 0), 8);
  EXPECT_EQ(resident_blocks(h100, 256, 33, 0), 6);
  EXPECT_EQ(resident_blocks(h100, 256, 32, 48 << 10), 4);
  EXPECT_EQ(resident_blocks(h100, 1024, 65, 0), 0);
}

}  // namespace
}  // namespace gpulab::sim
