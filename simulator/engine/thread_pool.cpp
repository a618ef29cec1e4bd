#include "simulator/engine/thread_pool.hpp"

#include <sched.h>

#include <chrono>
#include <utility>

namespace gpulab::sim {
namespace {

unsigned usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

/// Rounds follow each other faster than a sleeping thread wakes, so it spins first.
void await_change(const std::atomic<int>& value, int old) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (value.load() == old) {
    std::this_thread::yield();
    if (std::chrono::steady_clock::now() > deadline) value.wait(old);
  }
}

}  // namespace

ThreadPool::ThreadPool(unsigned threads) : threads_(threads != 0 ? threads : usable_cores()) {}

ThreadPool::~ThreadPool() {
  unclaimed_ = -1;
  unclaimed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::take_tasks() {
  for (int left = unclaimed_.load(); left > 0; left = unclaimed_.load()) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    try {
      (*task_)(left - 1);
    } catch (...) {
      const std::lock_guard lock(failure_mutex_);
      failure_ = std::current_exception();
    }
    if (--unfinished_ == 0) unfinished_.notify_one();
  }
}

void ThreadPool::work() {
  while (unclaimed_.load() >= 0) {
    take_tasks();
    await_change(unclaimed_, 0);
  }
}

void ThreadPool::run(std::size_t count, const std::function<void(std::size_t)>& task) {
  while (workers_.size() + 1 < std::min<std::size_t>(threads_, count)) {
    workers_.emplace_back([this] { work(); });
  }
  task_ = &task;
  unfinished_ = static_cast<int>(count);
  unclaimed_ = static_cast<int>(count);
  unclaimed_.notify_all();
  take_tasks();
  for (int left = unfinished_.load(); left != 0; left = unfinished_.load()) {
    await_change(unfinished_, left);
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace gpulab::sim
