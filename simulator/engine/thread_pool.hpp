// Spreads a round's blocks over the host's cores.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gpulab::sim {

class ThreadPool {
 public:
  /// `threads` counts the caller; 0 means every core that the process may use.
  explicit ThreadPool(unsigned threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  /// Calls `task` for every index below `count`, and returns when all are done.
  void run(std::size_t count, const std::function<void(std::size_t)>& task);

 private:
  void work();
  void take_tasks();

  unsigned threads_;
  const std::function<void(std::size_t)>* task_ = nullptr;
  std::atomic<int> unclaimed_ = 0;  ///< Negative tells the workers to end.
  std::atomic<int> unfinished_ = 0;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::vector<std::thread> workers_;
};

}  // namespace gpulab::sim
