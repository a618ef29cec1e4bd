#include "simulator/checks/short_cells.hpp"

#include <algorithm>

namespace gpulab::sim {
namespace {

// A block's accesses are checked together, so an entry that can be used again is near the end.
constexpr std::size_t searched_entries = 32;

}  // namespace

StampBook::StampBook(std::size_t most_entries)
    : most_entries_(std::min(most_entries, std::size_t{1} << (32 - number_shift))) {}

ShortStamp StampBook::shorten(Stamp stamp) {
  const std::uint64_t entry = stamp.bits & ~kept_bits;
  const auto numbered = [&](std::size_t number) {
    return static_cast<ShortStamp>(number << number_shift | (stamp.bits & kept_bits));
  };
  for (std::size_t back = 1; back < std::min(entries_.size(), searched_entries); ++back) {
    if (entries_[entries_.size() - back] == entry) return numbered(entries_.size() - back);
  }
  if (entries_.size() >= most_entries_) return 0;
  entries_.push_back(entry);
  return numbered(entries_.size() - 1);
}

void ShortCells::add_layer() {
  stamps_.reserve(stamps_.size() + count_);  // Growing by itself, it would double.
  stamps_.resize(stamps_.size() + count_);
}

void ShortCells::split(int finer) {
  std::vector<ShortStamp> fine(stamps_.size() << finer);
  for (std::size_t at = 0; at < fine.size(); ++at) fine[at] = stamps_[at >> finer];
  stamps_ = std::move(fine);
  count_ <<= finer;
}

}  // namespace gpulab::sim
