// One block's stores to global memory, held back until the round ends. Blocks that run at the same
// time then all read the same memory, whichever host thread gets there first.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "simulator/engine/global_memory.hpp"

namespace gpulab::sim {

class StoreBuffer {
 public:
  /// Says that the bytes from `begin` to `end` of an allocation are about to be written.
  void announce(const Allocation* allocation, const std::byte* begin, const std::byte* end);
  void write(std::byte* target, const void* bytes, std::size_t size);

  [[nodiscard]] bool may_hold(const std::byte* begin, const std::byte* end) const {
    for (const Extent& extent : extents_) {
      if (begin < extent.end && extent.begin < end) return true;
    }
    return false;
  }
  /// Reads memory as this block sees it. The bytes must lie in one line.
  void read(const std::byte* source, std::byte* bytes, std::size_t size) const;

  [[nodiscard]] bool holds_any(const std::byte* source, std::size_t size) const;

  [[nodiscard]] bool empty() const { return used_ == 0; }
  void commit();

 private:
  struct Line {
    std::byte* target;
    const Allocation* allocation;
    __uint128_t written;
    std::array<std::byte, line_bytes> bytes;
    std::uint32_t bucket;
  };
  struct Extent {
    const Allocation* allocation;
    const std::byte* begin;
    const std::byte* end;
  };

  [[nodiscard]] std::uint32_t bucket_for(const std::byte* line) const;
  Line& line_at(std::byte* line);
  void grow();

  std::vector<Line> lines_;
  std::uint32_t used_ = 0;
  std::vector<std::uint32_t> buckets_;  ///< One more than an index into `lines_`, or 0.
  std::vector<Extent> extents_;
  const Allocation* announced_ = nullptr;
};

}  // namespace gpulab::sim
