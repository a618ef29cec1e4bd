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

/// How many cores the process may use.
unsigned usable_cores();

/// Lets a moment pass in a loop that waits for another thread; `attempt` counts its turns.
void relax(unsigned attempt);

class ThreadPool {
 public:
  /// `thread` is below `threads()`, and no two calls at one time have the same.
  using Task = std::function<void(std::size_t index, unsigned thread)>;

  /// `threads` counts the caller; 0 means every core that the process may use.
  explicit ThreadPool(unsigned threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] unsigned threads() const { return shares_.size(); }
  /// Calls `task` for every index below `count`, low ones first, and returns when all are done.
  /// An index goes to the same thread each time, whose cache then has its data, unless that is
  /// late.
  void run(std::size_t count, const Task& task);

 private:
  /// Of the indices that are equal to a thread's own modulo the number of threads.
  struct alignas(64) Share {
    std::atomic<int> unclaimed = 0;
  };

  void work(unsigned thread);
  void take_tasks(unsigned thread);
  [[nodiscard]] int share_size(unsigned owner) const;

  std::vector<Share> shares_;
  const Task* task_ = nullptr;
  std::size_t count_ = 0;
  alignas(64) std::atomic<int> batch_ = 0;  ///< Negative tells the workers to end.
  alignas(64) std::atomic<int> unfinished_ = 0;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::vector<std::thread> workers_;
};

}  // namespace gpulab::sim
