// Which sectors L1 and L2 hold. They store no data: they only tell hits from misses.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "simulator/profile/footprint.hpp"

namespace gpulab::sim {

/// As one block sees it: blocks that share a multiprocessor do not warm it for each other.
class L1Cache {
 public:
  explicit L1Cache(unsigned lines)
      : entries_(std::bit_ceil(lines)), shift_(64 - std::countr_zero(entries_.size())) {}

  void clear() { generation_ += std::uint64_t{1} << 44; }

  /// Returns the sectors that were missing.
  std::uint32_t read(std::uint64_t line, std::uint32_t sectors) {
    std::uint64_t& entry = entries_[line * 0x9E3779B97F4A7C15 >> shift_];
    const std::uint64_t tag = generation_ + (line << 4);
    const std::uint32_t present = (entry & ~std::uint64_t{15}) == tag ? entry & 15 : 0;
    entry = tag | present | sectors;
    return sectors & ~present;
  }

 private:
  std::vector<std::uint64_t> entries_;
  int shift_;
  std::uint64_t generation_ = 0;
};

struct DramTraffic {
  std::uint64_t sectors_read = 0;
  std::uint64_t sectors_written = 0;
};

/// Four ways, least recently used. Writes reach DRAM when their line is evicted.
class L2Cache {
 public:
  explicit L2Cache(unsigned lines) : set_bits_(std::bit_width(lines / ways) - 1) {}

  void clear() { sets_.clear(); }

  /// Returns whether it had to read from DRAM.
  bool access(std::uint64_t line, std::uint32_t read, std::uint32_t written, DramTraffic& traffic) {
    if (sets_.empty()) sets_.resize(std::size_t{1} << set_bits_);
    auto& set = sets_[line & (sets_.size() - 1)];
    const auto tag = static_cast<std::uint16_t>(line >> set_bits_);
    int way = 0;
    while (way < ways - 1 && set[way].tag != tag) ++way;
    Way entry = set[way];
    if (entry.tag != tag) {
      traffic.sectors_written += sector_count(entry.dirty);
      entry = {tag, 0, 0};
    }
    // DRAM delivers sectors in pairs.
    const std::uint32_t wanted = read & ~entry.valid;
    const std::uint32_t fetched = (wanted | (wanted & 5) << 1 | (wanted & 10) >> 1) & ~entry.valid;
    traffic.sectors_read += sector_count(fetched);
    entry.valid |= fetched | written;
    entry.dirty |= written;
    for (; way > 0; --way) set[way] = set[way - 1];
    set[0] = entry;
    return fetched != 0;
  }

 private:
  static constexpr int ways = 4;

  struct Way {
    std::uint16_t tag = 0;
    std::uint8_t valid = 0;
    std::uint8_t dirty = 0;
  };

  int set_bits_;
  std::vector<std::array<Way, ways>> sets_;
};

}  // namespace gpulab::sim
