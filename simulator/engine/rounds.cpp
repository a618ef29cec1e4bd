// The rounds of a launch: which blocks are resident, which run, and when a kernel is endless.
#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "simulator/engine/block.hpp"
#include "simulator/engine/launch.hpp"

namespace gpulab::sim {
namespace {

using Ending = LaunchResult::Ending;

// Few resident blocks stay in the host's cache. More are admitted only if these wait for them.
constexpr std::uint64_t usual_window = 64;
constexpr std::uint64_t window_bytes = std::uint64_t{256} << 20;
// Every so often parked threads poll again and all blocks run, so that none can starve.
constexpr std::uint64_t fair_round_period = 64;
// Below this, waking other host threads costs more than it saves.
constexpr std::uint64_t least_parallel_effort = 2000;
// After a quarter of the stall limit only the oldest blocks run, so that a long kernel gets one of
// them finished, while an endless one reaches the limit.
constexpr std::size_t leading_blocks = 2;

class Rounds {
 public:
  Rounds(const Launch& launch, const LaunchLimits& limits,
         std::span<LaunchObserver* const> observers, ThreadPool& pool)
      : launch_(launch), limits_(limits), observers_(observers), pool_(pool) {
    const Kernel& kernel = launch.kernel;
    const std::uint64_t block_bytes = std::uint64_t{kernel.local_bytes} * launch.threads() +
                                      std::uint64_t{kernel.register_file_bytes} * launch.warps();
    window_ = std::clamp<std::uint64_t>(window_bytes / (block_bytes + 1), 2, usual_window);
    window_ = std::min(window_, limits.resident_blocks);
    result_.counts.resize(kernel.blocks.size());
  }

  LaunchResult run() {
    while (result_.ending == Ending::finished && admit_blocks()) run_round();
    if (result_.is_endless()) {
      for (const Block* block : resident_) block->list_threads(result_.stuck);
    }
    for (const auto& block : all_) block->add_counts(result_.counts);
    return std::move(result_);
  }

 private:
  bool admit_blocks() {
    while (resident_.size() < window_ && next_block_ < launch_.grid.volume()) {
      if (spare_.empty()) {
        spare_.push_back(all_.emplace_back(std::make_unique<Block>(launch_, observers_)).get());
      }
      resident_.push_back(spare_.back());
      spare_.pop_back();
      resident_.back()->assign(next_block_++);
    }
    return !resident_.empty();
  }

  bool widen_window() {
    if (next_block_ == launch_.grid.volume() || window_ == limits_.resident_blocks) return false;
    window_ = std::min(2 * window_, limits_.resident_blocks);
    return true;
  }

  void run_round() {
    const bool is_fair = ++round_ % fair_round_period == 0 || was_idle_;
    const bool leaders_only = !is_fair && effort_since_finish_ > limits_.stall / 4;
    const std::size_t count =
        leaders_only ? std::min(resident_.size(), leading_blocks) : resident_.size();
    if (count > 1 && last_effort_ >= least_parallel_effort) {
      pool_.run(count, [&](std::size_t i) { resident_[i]->run(); });
    } else {
      for (std::size_t i = 0; i < count; ++i) resident_[i]->run();
    }

    Progress progress;
    for (std::size_t i = 0; i < count; ++i) resident_[i]->commit(is_fair, progress, result_);
    launch_.device.heap.end_round();
    result_.instructions += progress.instructions;
    last_effort_ = progress.effort;
    effort_since_finish_ += progress.effort;
    was_idle_ = progress.effort == 0;
    if (retire_blocks()) effort_since_finish_ = 0;
    if (effort_since_finish_ == 0 || progress.changed_memory) idle_rounds_ = 0;

    if (std::ranges::any_of(result_.faults, &Fault::ends_kernel)) {
      result_.ending = Ending::faulted;
    } else if (was_idle_ && !leaders_only && !widen_window() && is_deadlocked()) {
      result_.ending = Ending::deadlocked;
    } else if (effort_since_finish_ > limits_.stall) {
      result_.ending = Ending::stalled;
    } else if (result_.instructions > limits_.instructions) {
      result_.ending = Ending::over_limit;
    } else if (is_fair && progress.polled && effort_since_finish_ > limits_.stall / 64) {
      widen_window();
    }
  }

  bool retire_blocks() {
    return 0 < std::erase_if(resident_, [&](Block* block) {
             if (block->is_finished()) spare_.push_back(block);
             return block->is_finished();
           });
  }

  /// All threads are waiting. If one more turn of their loops changes nothing, none ever will.
  bool is_deadlocked() {
    ++idle_rounds_;
    const bool compares = std::has_single_bit(idle_rounds_ - 1);
    if (!compares && !std::has_single_bit(idle_rounds_)) return false;
    std::size_t state = 0;
    for (const Block* block : resident_) state = state * 31 + block->fingerprint();
    return std::exchange(idle_state_, state) == state && compares;
  }

  const Launch& launch_;
  LaunchLimits limits_;
  std::span<LaunchObserver* const> observers_;
  ThreadPool& pool_;
  LaunchResult result_;

  std::vector<std::unique_ptr<Block>> all_;
  std::vector<Block*> resident_;  ///< In block order.
  std::vector<Block*> spare_;
  std::uint64_t window_;
  std::uint64_t next_block_ = 0;

  std::uint64_t round_ = 0;
  std::uint64_t last_effort_ = 0;
  std::uint64_t effort_since_finish_ = 0;
  bool was_idle_ = false;
  std::uint64_t idle_rounds_ = 0;
  std::size_t idle_state_ = 0;
};

}  // namespace

LaunchResult run_launch(const Launch& launch, const LaunchLimits& limits,
                        std::span<LaunchObserver* const> observers, ThreadPool& pool) {
  return Rounds(launch, limits, observers, pool).run();
}

}  // namespace gpulab::sim
