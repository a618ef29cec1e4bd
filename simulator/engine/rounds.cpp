// The rounds of a launch: which blocks are resident, which run, and when a kernel is endless.
#include <algorithm>
#include <bit>
#include <deque>
#include <memory>
#include <utility>

#include "simulator/engine/block.hpp"
#include "simulator/engine/launch.hpp"
#include "simulator/engine/observer_commits.hpp"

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

/// Where one block after another runs.
struct Seat {
  Seat(const Launch& launch, std::span<LaunchObserver* const> observers)
      : block(launch, observers) {}

  Block block;
  std::size_t commits_awaited = 0;  ///< Its place in the observers' list for the last round.
};

struct alignas(64) ThreadStorage : BlockStorage {};

class Rounds {
 public:
  Rounds(const Launch& launch, const LaunchLimits& limits,
         std::span<LaunchObserver* const> observers, ThreadPool& pool)
      : launch_(launch),
        limits_(limits),
        observers_(observers),
        pool_(pool),
        commits_(observers.size()),
        storage_(pool.threads()) {
    const Kernel& kernel = launch.kernel;
    const std::uint64_t block_bytes = std::uint64_t{kernel.local_bytes} * launch.threads() +
                                      std::uint64_t{kernel.register_file_bytes} * launch.warps();
    window_ = std::clamp<std::uint64_t>(window_bytes / (block_bytes + 1), 2, usual_window);
    window_ = std::min(window_, limits.resident_blocks);
    result_.counts.resize(kernel.blocks.size());
    // A guess for the first round: that each warp goes through the code once.
    expected_effort_ =
        std::min(window_, launch.grid.volume()) * launch.warps() * kernel.instructions.size();
  }

  LaunchResult run() {
    while (result_.ending == Ending::finished && admit_blocks()) run_round();
    commits_.complete_all();
    if (result_.is_endless()) {
      for (const Seat* seat : resident_) seat->block.list_threads(result_.stuck);
    }
    for (const auto& seat : all_) seat->block.add_counts(result_.counts);
    return std::move(result_);
  }

 private:
  bool admit_blocks() {
    if (result_.instructions > limits_.skip_after) {
      next_block_ = std::max(next_block_, launch_.grid.volume() - 1);
    }
    while (resident_.size() < window_ && next_block_ < launch_.grid.volume()) {
      if (spare_.empty()) {
        spare_.push_back(all_.emplace_back(std::make_unique<Seat>(launch_, observers_)).get());
      }
      resident_.push_back(spare_.front());
      spare_.pop_front();
      resident_.back()->block.assign(next_block_++);
      if (launch_.is_reversed) std::rotate(resident_.begin(), resident_.end() - 1, resident_.end());
    }
    return !resident_.empty();
  }

  bool widen_window() {
    if (next_block_ == launch_.grid.volume() || window_ == limits_.resident_blocks) return false;
    window_ = std::min(2 * window_, limits_.resident_blocks);
    return true;
  }

  void run_blocks(std::size_t count) {
    const auto run_one = [this](std::size_t i, unsigned thread) {
      commits_.complete(resident_[i]->commits_awaited);
      resident_[i]->block.run(storage_[thread]);
    };
    if (count > 1 && expected_effort_ >= least_parallel_effort) {
      pool_.run(count, run_one);
    } else {
      for (std::size_t i = 0; i < count; ++i) run_one(i, 0);
    }
  }

  void run_round() {
    const bool is_fair = ++round_ % fair_round_period == 0 || was_idle_;
    const bool leaders_only = !is_fair && effort_since_finish_ > limits_.stall / 4;
    const std::size_t count =
        leaders_only ? std::min(resident_.size(), leading_blocks) : resident_.size();
    run_blocks(count);

    Progress progress;
    commits_.clear();
    for (Seat* seat : std::span(resident_).first(count)) {
      seat->block.commit(is_fair, progress, result_);
      seat->commits_awaited = commits_.add(seat->block.observers(), seat->block.is_finished());
    }
    launch_.device.heap.end_round();
    result_.instructions += progress.instructions;
    // Blocks that end in an atomic make long and short rounds take turns.
    expected_effort_ =
        std::max(std::exchange(last_instructions_, progress.instructions), progress.instructions);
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
    return 0 < std::erase_if(resident_, [&](Seat* seat) {
             if (seat->block.is_finished()) spare_.push_back(seat);
             return seat->block.is_finished();
           });
  }

  /// All threads are waiting. If one more turn of their loops changes nothing, none ever will.
  bool is_deadlocked() {
    ++idle_rounds_;
    const bool compares = std::has_single_bit(idle_rounds_ - 1);
    if (!compares && !std::has_single_bit(idle_rounds_)) return false;
    std::size_t state = 0;
    for (const Seat* seat : resident_) state = state * 31 + seat->block.fingerprint();
    return std::exchange(idle_state_, state) == state && compares;
  }

  const Launch& launch_;
  LaunchLimits limits_;
  std::span<LaunchObserver* const> observers_;
  ThreadPool& pool_;
  LaunchResult result_;

  ObserverCommits commits_;
  std::vector<ThreadStorage> storage_;
  std::vector<std::unique_ptr<Seat>> all_;
  std::vector<Seat*> resident_;  ///< In block order.
  std::deque<Seat*> spare_;
  std::uint64_t window_;
  std::uint64_t next_block_ = 0;

  std::uint64_t round_ = 0;
  std::uint64_t last_instructions_ = 0;
  std::uint64_t expected_effort_ = 0;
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
