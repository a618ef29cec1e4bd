#include "simulator/engine/thread_pool.hpp"

#include <sched.h>

#include <chrono>
#include <utility>

namespace gpulab::sim {
namespace {

// After this many turns, the thread that is awaited may be waiting for this very core.
constexpr unsigned quick_attempts = 128;

/// Rounds follow each other faster than a sleeping thread wakes, so it spins first.
void await_change(const std::atomic<int>& value, int old) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  for (unsigned attempt = 0; value.load() == old; ++attempt) {
    relax(attempt);
    if (attempt > quick_attempts && std::chrono::steady_clock::now() > deadline) value.wait(old);
  }
}

}  // namespace

unsigned usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void relax(unsigned attempt) {
  if (attempt >= quick_attempts) std::this_thread::yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

ThreadPool::ThreadPool(unsigned threads) : shares_(threads != 0 ? threads : usable_cores()) {}

ThreadPool::~ThreadPool() {
  batch_ = -1;
  batch_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

int ThreadPool::share_size(unsigned owner) const {
  return static_cast<int>((count_ + threads() - 1 - owner) / threads());
}

void ThreadPool::take_tasks(unsigned thread) {
  int done = 0;
  for (unsigned step = 0; step < threads(); ++step) {
    const unsigned owner = (thread + step) % threads();
    std::atomic<int>& unclaimed = shares_[owner].unclaimed;
    for (int left = unclaimed.load(); left > 0; left = unclaimed.load()) {
      if (!unclaimed.compare_exchange_weak(left, left - 1)) continue;
      try {
        (*task_)(owner + std::size_t{threads()} * (share_size(owner) - left), thread);
      } catch (...) {
        const std::lock_guard lock(failure_mutex_);
        failure_ = std::current_exception();
      }
      ++done;
    }
  }
  if (done > 0 && (unfinished_ -= done) == 0) unfinished_.notify_one();
}

void ThreadPool::work(unsigned thread) {
  for (int batch = batch_.load(); batch >= 0; batch = batch_.load()) {
    take_tasks(thread);
    await_change(batch_, batch);
  }
}

void ThreadPool::run(std::size_t count, const Task& task) {
  task_ = &task;
  count_ = count;
  unfinished_ = static_cast<int>(count);
  for (unsigned owner = 0; owner < threads(); ++owner) shares_[owner].unclaimed = share_size(owner);
  batch_ = (batch_ + 1) & 0xFFFFFFF;
  batch_.notify_all();
  while (workers_.size() + 1 < std::min<std::size_t>(threads(), count)) {
    workers_.emplace_back([this, thread = workers_.size() + 1] { work(thread); });
  }
  take_tasks(0);
  for (int left = unfinished_.load(); left != 0; left = unfinished_.load()) {
    await_change(unfinished_, left);
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace gpulab::sim
