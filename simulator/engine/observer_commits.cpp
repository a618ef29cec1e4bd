#include "simulator/engine/observer_commits.hpp"

#include <algorithm>

#include "simulator/engine/thread_pool.hpp"

namespace gpulab::sim {

void ObserverCommits::clear() {
  have_finished_.clear();
  for (Chain& chain : chains_) {
    chain.observers.clear();
    chain.is_taken = false;
    chain.done = 0;
  }
}

std::size_t ObserverCommits::add(std::span<BlockObserver* const> observers, bool has_finished) {
  for (std::size_t i = 0; i < chains_.size(); ++i) chains_[i].observers.push_back(observers[i]);
  have_finished_.push_back(has_finished);
  return have_finished_.size();
}

void ObserverCommits::follow(Chain& chain) {
  try {
    std::size_t done = 0;
    for (BlockObserver* observer : chain.observers) {
      observer->commit();
      if (have_finished_[done]) observer->end();
      chain.done.store(++done, std::memory_order_release);
    }
  } catch (...) {
    chain.done = chain.observers.size();  // Or those who wait for it would wait for ever.
    throw;
  }
}

void ObserverCommits::complete(std::size_t blocks) {
  for (Chain& chain : chains_) {
    if (!chain.is_taken && !chain.is_taken.exchange(true)) follow(chain);
  }
  const std::size_t awaited = std::min(blocks, have_finished_.size());
  for (const Chain& chain : chains_) {
    for (unsigned attempt = 0; chain.done < awaited; ++attempt) relax(attempt);
  }
}

}  // namespace gpulab::sim
