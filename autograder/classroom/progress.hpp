// Tells how far a class is graded: in one line that changes at a terminal, and elsewhere in a line
// for each tenth of the work.
#pragma once

#include <chrono>
#include <optional>

namespace gpulab {

class ClassProgress {
 public:
  void show(std::size_t done, std::size_t total);

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<std::size_t> shown_;
};

}  // namespace gpulab
