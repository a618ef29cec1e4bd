// Cells in half the room or less, for scattered accesses, whose stamps form no runs.
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/checks/stamp.hpp"

namespace gpulab::sim {

/// A stamp with a number in place of its epoch and instruction. Zero is no access.
using ShortStamp = std::uint32_t;

/// Gives out those numbers.
class StampBook {
 public:
  explicit StampBook(std::size_t most_entries);

  [[nodiscard]] bool is_empty() const { return entries_.size() == 1; }
  /// Zero once the book is full.
  ShortStamp shorten(Stamp stamp);
  [[nodiscard]] Stamp expand(ShortStamp stamp) const {
    return {entries_[stamp >> number_shift] | (stamp & kept_bits)};
  }

 private:
  static constexpr int number_shift = 12;
  static constexpr std::uint64_t kept_bits = Stamp::kind_bits | Stamp::thread_bits;

  std::size_t most_entries_;
  std::vector<std::uint64_t> entries_ = {0};
};

/// A cell's stamps lie in the first layers, whatever their roles, so there are only as many layers
/// as the fullest cell has needed.
class ShortCells {
 public:
  explicit ShortCells(std::uint32_t count) : count_(count), stamps_(count) {}

  [[nodiscard]] Cell at(std::uint32_t index, const StampBook& book) const {
    return expanded(roles_at(index), book);
  }
  /// Deals with the usual cases: nobody has been at the cell, or only the thread that now stores.
  bool settle(std::uint32_t index, const StampBook& book, ShortStamp own, bool is_store) {
    ShortStamp& known = stamps_[index];
    if (known != 0 &&
        (!is_store || stamps_.size() != count_ ||
         ((book.expand(known).bits ^ book.expand(own).bits) & Stamp::author_bits) != 0)) {
      return false;
    }
    known = own;
    return true;
  }
  /// `change` may blank the cell's stamps, or replace them with the one that `own` stands for.
  template <typename Change>
  void update(std::uint32_t index, const StampBook& book, ShortStamp own, Change change) {
    const Roles known = roles_at(index);
    Cell cell = expanded(known, book);
    change(cell);
    const auto shortened = [&](Stamp stamp, ShortStamp before) -> ShortStamp {
      if (stamp.bits == 0) return 0;
      return stamp.bits == book.expand(own).bits ? own : before;
    };
    put(index, {shortened(cell.store, known.store), shortened(cell.first, known.first),
                shortened(cell.second, known.second)});
  }
  /// Makes 2^`finer` cells of each.
  void split(int finer);
  void prefetch(std::uint32_t index) const { __builtin_prefetch(&stamps_[index]); }
  [[nodiscard]] std::size_t layers() const { return stamps_.size() / count_; }

 private:
  struct Roles {
    ShortStamp store = 0;
    ShortStamp first = 0;
    ShortStamp second = 0;
  };

  static Cell expanded(const Roles& roles, const StampBook& book) {
    return {book.expand(roles.store), book.expand(roles.first), book.expand(roles.second)};
  }

  [[nodiscard]] Roles roles_at(std::uint32_t index) const {
    Roles roles;
    for (std::size_t at = index; at < stamps_.size() && stamps_[at] != 0; at += count_) {
      if (Stamp{stamps_[at]}.kind() == AccessKind::store) {
        roles.store = stamps_[at];
      } else if (roles.first == 0) {
        roles.first = stamps_[at];
      } else {
        roles.second = stamps_[at];
      }
    }
    return roles;
  }

  void put(std::uint32_t index, const Roles& roles) {
    std::size_t at = index;
    for (const ShortStamp stamp : {roles.store, roles.first, roles.second}) {
      if (stamp == 0) continue;
      if (at >= stamps_.size()) add_layer();
      stamps_[at] = stamp;
      at += count_;
    }
    for (; at < stamps_.size(); at += count_) stamps_[at] = 0;
  }

  void add_layer();

  std::uint32_t count_;
  std::vector<ShortStamp> stamps_;  ///< Layer after layer.
};

}  // namespace gpulab::sim
