// The counters of how work is shared out, and the settings that change which blocks run when.
#include "simulator/profile/thread_work.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <random>

#include "simulator/tests/engine/run_body.hpp"

namespace gpulab::sim {
namespace {

constexpr const char* own_word = "mad.wide.u32 %a0, %i, 4, %m;";

Counters counters_after(const std::string& body, const Setup& setup) {
  return run(body, setup).activity.launches.at(0).counters;
}

TEST(ThreadWork, AgreesWithFollowingEachLaneAlone) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<BasicBlockWork> basic_blocks(6);
    for (BasicBlockWork& work : basic_blocks) {
      work = {static_cast<std::uint32_t>(1 + random() % 300),
              static_cast<std::uint32_t>(random() % 3), static_cast<std::uint32_t>(random() % 4),
              random() % 3 == 0, random() % 4 == 0};
    }
    ThreadWork followed(basic_blocks, 1);
    ThreadTotals expected;
    for (int block = 0; block < 3; ++block) {
      std::vector<std::uint32_t> steps(random() % 30);
      std::vector<LaneMask> lanes;
      for (std::uint32_t& step : steps) {
        step = random() % basic_blocks.size();
        lanes.push_back(random() % 3 <= trial % 3U ? all_lanes : random() | 1);
      }
      followed.add_path(0, steps, lanes);
      followed.end_block();

      for (int lane = 0; lane < warp_size; ++lane) {
        std::uint64_t instructions = 0;
        std::uint64_t global_loads = 0;
        std::uint64_t loads = 0;
        bool handles_data = false;
        for (std::size_t i = 0; i < steps.size(); ++i) {
          if (!has_lane(lanes[i], lane)) continue;
          const BasicBlockWork& work = basic_blocks[steps[i]];
          instructions += work.instructions;
          handles_data |= work.handles_data;
          global_loads += work.global_loads;
          loads += work.shared_loads;
          expected.serial_shared_loads = std::max(expected.serial_shared_loads, loads);
          if (work.synchronises) loads = 0;
        }
        expected.busiest_thread_loads = std::max(expected.busiest_thread_loads, global_loads);
        if (handles_data) ++expected.threads_by_length[std::bit_width(instructions)];
      }
    }
    ASSERT_EQ(followed.totals().threads_by_length, expected.threads_by_length) << trial;
    ASSERT_EQ(followed.totals().busiest_thread_loads, expected.busiest_thread_loads) << trial;
    ASSERT_EQ(followed.totals().serial_shared_loads, expected.serial_shared_loads) << trial;
  }
}

TEST(WorkingThreads, LeaveOutThoseWithNoElement) {
  const std::string body = std::string(own_word) + R"(
      setp.lt.u32 %p0, %i, 70; @%p0 st.global.u32 [%a0], %i;)";
  const Counters counters = counters_after(body, {.blocks = 4, .threads = 64});
  EXPECT_EQ(counters.threads, 256U);
  EXPECT_EQ(counters.working_threads, 70U);
}

TEST(WorkingThreads, LeaveOutThoseThatDoFarLessThanTheBusiest) {
  const auto with_iterations = [](const std::string& count) {
    return counters_after(std::string(own_word) + R"(
        mov.u32 %r0, 0; setp.ne.u32 %p0, %i, 0; @%p0 bra done;
        again: add.u32 %r0, %r0, 1; setp.lt.u32 %p1, %r0, )" +
                              count + R"(; @%p1 bra again;
        done: st.global.u32 [%a0], %r0;)",
                          {.blocks = 2, .threads = 64})
        .working_threads;
  };
  EXPECT_EQ(with_iterations("20"), 128U);
  EXPECT_EQ(with_iterations("5000"), 1U);
}

TEST(AtomicTargets, AreTheSectorsThatAreUpdated) {
  const std::string body = std::string(own_word) + "red.global.add.u32 [%a0], 1;";
  EXPECT_EQ(counters_after(body, {.blocks = 2}).global_atomic_targets, 8U);
  EXPECT_EQ(counters_after("red.global.add.u32 [%m], 1;", {.blocks = 2}).global_atomic_targets, 1U);
}

TEST(Operations, DivisionsAreOfFloatsAndShufflesAreNoVotes) {
  const Counters counters = counters_after(std::string(own_word) + R"(
      .reg .f32 %x; cvt.rn.f32.u32 %x, %i; div.rn.f32 %x, %x, 0f40400000; rcp.rn.f32 %x, %x;
      mov.b32 %r0, %x; div.u32 %r0, %r0, 3; shfl.sync.bfly.b32 %r0, %r0, 1, 31, -1;
      setp.ne.u32 %p0, %r0, 0; vote.sync.ballot.b32 %r0, %p0, -1; st.global.u32 [%a0], %r0;)",
                                           {});
  EXPECT_EQ(counters.divisions, 64U);
  EXPECT_EQ(counters.shuffles, 1U);
  EXPECT_EQ(counters.warp_collectives, 2U);
}

TEST(Operations, AnMbarrierCountsAsABarrier) {
  const Counters counters = counters_after(R"(
      .shared .align 8 .b64 gate; setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [gate], 64;
      bar.sync 0; mbarrier.arrive.shared.b64 %a0, [gate];
      wait: mbarrier.try_wait.shared.b64 %p1, [gate], %a0; @!%p1 bra wait;)",
                                           {.threads = 64});
  EXPECT_EQ(counters.barriers, 4U);
  EXPECT_EQ(counters.shared_atomics + counters.fences + counters.shared_load_wavefronts, 0U);
}

TEST(BlockOrder, CanBeReversed) {
  // Each block takes a ticket, and stores it at its own index.
  const std::string body = R"(
      atom.global.add.u32 %r0, [%m], 1; mad.wide.u32 %a0, %b, 4, %m; st.global.u32 [%a0+4], %r0;)";
  const auto tickets = [&](bool is_reversed) {
    const Result result =
        run(body, {.blocks = 3, .threads = 1, .settings = {.reverses_blocks = is_reversed}});
    return std::vector(result.memory.begin() + 1, result.memory.begin() + 4);
  };
  EXPECT_EQ(tickets(false), (std::vector<std::uint32_t>{0, 1, 2}));
  EXPECT_EQ(tickets(true), (std::vector<std::uint32_t>{2, 1, 0}));
}

TEST(BlockOrder, ReversedBlocksMayStillWaitForEarlierOnes) {
  const std::string body = R"(
      wait: ld.volatile.global.u32 %r0, [%m]; setp.ne.u32 %p0, %r0, %b; @%p0 bra wait;
      red.global.add.u32 [%m], 1;)";
  const Result result =
      run(body, {.blocks = 200, .threads = 1, .settings = {.reverses_blocks = true}});
  EXPECT_EQ(findings_of(result), "");
  EXPECT_EQ(result.memory[0], 200U);
}

TEST(ShareOfBlocks, LeavesOutTheEndOfTheGrid) {
  for (const auto& [share, blocks] : {std::pair(0.0, 0U), {0.5, 3U}, {1.0, 5U}}) {
    const sim::Setup setup = {
        .blocks = 5, .threads = 1, .settings = {.profiles = false, .share_of_blocks = share}};
    EXPECT_EQ(run("red.global.add.u32 [%m], 1;", setup).memory[0], blocks);
  }
}

}  // namespace
}  // namespace gpulab::sim
