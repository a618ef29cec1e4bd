// Bytes that lie over memory without changing it, found by their line.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "simulator/engine/global_memory.hpp"

namespace gpulab::sim {

class LineOverlay {
 public:
  void write(const std::byte* target, const std::byte* bytes, std::size_t size);
  /// Reads memory through the overlay.
  void read(const std::byte* source, std::byte* bytes, std::size_t size) const;
  /// The range is at most 16 bytes, in one line.
  [[nodiscard]] bool holds_any(const std::byte* source, std::size_t size) const;
  void clear();

 private:
  struct Line {
    const std::byte* target;
    std::uint32_t bucket;
    __uint128_t written;
    std::array<std::byte, line_bytes> bytes;
  };

  [[nodiscard]] std::uint32_t bucket_for(const std::byte* line) const;
  [[nodiscard]] const Line* find(const std::byte* line) const;
  Line& line_at(const std::byte* line);
  void grow();

  std::vector<Line> lines_;
  std::uint32_t used_ = 0;
  std::vector<std::uint32_t> buckets_;  ///< One more than an index into `lines_`, or 0.
};

}  // namespace gpulab::sim
