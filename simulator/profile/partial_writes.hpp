// Stores that cover only part of a sector. L2 waits briefly for the rest, then reads it from DRAM.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simulator/profile/caches.hpp"

namespace gpulab::sim {

/// Gathers one block's partial stores. What other blocks write comes too late to complete them.
class PartialWrites {
 public:
  void add(std::uint32_t line, std::uint32_t sectors, std::uint32_t bytes,
           std::vector<L2Cache::Request>& requests) {
    const std::size_t index = line * hash_factor >> (64 - index_bits);
    Line& held = lines_[index];
    if (held.sectors == 0) used_.push_back(index);
    if (held.line != line) send(held, requests);
    held = {line, held.sectors | sectors, held.bytes + bytes};
  }

  void flush(std::vector<L2Cache::Request>& requests) {
    for (const std::size_t index : used_) send(lines_[index], requests);
    used_.clear();
  }

 private:
  static constexpr int index_bits = 9;

  struct Line {
    std::uint32_t line = 0;
    std::uint32_t sectors = 0;
    std::uint32_t bytes = 0;
  };

  static void send(Line& held, std::vector<L2Cache::Request>& requests) {
    if (held.sectors == 0) return;
    L2Cache::Request& request = requests.emplace_back();
    request.line = held.line;
    request.written = held.sectors;
    request.is_partial = held.bytes < sector_count(held.sectors) * sector_bytes;
    held = {};
  }

  std::array<Line, 1 << index_bits> lines_{};
  std::vector<std::size_t> used_;
};

}  // namespace gpulab::sim
