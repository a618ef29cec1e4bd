// The stamps of a small stretch of memory, and a packed form for when it is not in use.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "simulator/checks/short_cells.hpp"
#include "simulator/checks/stamp.hpp"

namespace gpulab::sim {

/// It has a cell for each unit of the narrowest access that it has seen, and a stamp for each cell
/// in each table that has been needed. While it is short, it has ShortCells and no tables.
class ShadowPage {
 public:
  static constexpr std::uint32_t most_bytes = 2048;

  /// For the stamps of a Cell.
  enum Table : std::uint8_t { stores, first_sharers, second_sharers };

  explicit ShadowPage(std::uint32_t bytes = most_bytes);

  /// Must come before any use of the tables, for an access of `size` bytes a lane.
  void open_for(std::uint32_t size) {
    if (runs_ != nullptr) unpack();
    if (size >> cell_bits_ == 0) split_cells(size);
  }
  [[nodiscard]] std::uint32_t cell_bits() const { return cell_bits_; }
  /// Null while all its stamps would be blank.
  [[nodiscard]] Stamp* find(Table table) const { return tables_[table].get(); }
  Stamp* make(Table table) {
    if (tables_[table] == nullptr) tables_[table] = std::make_unique<Stamp[]>(cell_count());
    return find(table);
  }

  /// Of the cell that holds this offset into the whole memory.
  [[nodiscard]] std::uint32_t index_of(std::uint32_t offset) const {
    return offset % most_bytes >> cell_bits();
  }
  [[nodiscard]] Cell cell_at(std::uint32_t index) const {
    const auto stamp_in = [&](Table table) { return find(table) ? find(table)[index] : Stamp{}; };
    return {stamp_in(stores), stamp_in(first_sharers), stamp_in(second_sharers)};
  }
  void set_cell(std::uint32_t index, const Cell& cell) {
    const auto put = [&](Table table, Stamp stamp) {
      if (stamp.bits != 0 || find(table) != nullptr) make(table)[index] = stamp;
    };
    put(stores, cell.store);
    put(first_sharers, cell.first);
    put(second_sharers, cell.second);
  }

  /// Null unless it is short.
  [[nodiscard]] ShortCells* short_cells() const { return short_cells_.get(); }
  void shorten_if_blank() {
    if (short_cells_ || tables_[stores] || tables_[first_sharers]) return;
    short_cells_ = std::make_unique<ShortCells>(cell_count());
  }
  /// Moves the stamps of a short page to the tables, for good.
  void lengthen(const StampBook& book);

  /// True once, when it has been used enough to pay for an attempt to pack it.
  bool count_visits(int lanes) {
    if (visits_left_ <= 0) return false;
    visits_left_ -= lanes;
    return visits_left_ <= 0;
  }
  /// Frees the tables, if their stamps are regular enough to take much less room as runs.
  void pack();

 private:
  /// Stamps at every `lag`-th cell that differ by the same amount.
  struct Run {
    std::uint64_t first;
    std::uint64_t step;
    std::uint32_t count;
    std::uint16_t cell;
    Table table;
    std::uint8_t lag;
  };

  [[nodiscard]] std::uint32_t cell_count() const { return bytes_ >> cell_bits_; }
  bool add_runs(Table table, std::uint8_t lag, std::vector<Run>& runs) const;
  void unpack();
  void split_cells(std::uint32_t size);
  void reset_visits();

  std::array<std::unique_ptr<Stamp[]>, 3> tables_;
  std::unique_ptr<std::vector<Run>> runs_;  ///< Set while it is packed.
  std::unique_ptr<ShortCells> short_cells_;
  std::uint16_t bytes_;
  std::uint16_t cell_bits_;
  std::int32_t visits_left_ = 0;
};

}  // namespace gpulab::sim
