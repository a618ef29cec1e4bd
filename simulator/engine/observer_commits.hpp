// Lets observers commit one round while blocks already run the next.
//
// Each observer's commits form a chain, which one host thread follows through the blocks in their
// order. A block may run again as soon as every chain has passed it.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "simulator/engine/observer.hpp"

namespace gpulab::sim {

class ObserverCommits {
 public:
  explicit ObserverCommits(std::size_t observers) : chains_(observers) {}

  /// Begins a new round's list. The last one must be complete.
  void clear();
  /// Appends a block's observers, and returns how many blocks the list then holds.
  std::size_t add(std::span<BlockObserver* const> observers, bool has_finished);

  /// Returns once the first `blocks` have committed. Any number of threads may call it at once.
  void complete(std::size_t blocks);
  void complete_all() { complete(have_finished_.size()); }

 private:
  struct alignas(64) Chain {
    std::vector<BlockObserver*> observers;
    std::atomic<bool> is_taken = false;
    alignas(64) std::atomic<std::size_t> done = 0;
  };

  void follow(Chain& chain);

  std::vector<Chain> chains_;
  std::vector<bool> have_finished_;  ///< By block of the list.
};

}  // namespace gpulab::sim
