// The stamps of a small stretch of memory, and a packed form for when it is not in use.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "simulator/checks/stamp.hpp"

namespace gpulab::sim {

/// It has a cell for each unit of the narrowest access that it has seen, and a stamp for each cell
/// in each table that has been needed.
class ShadowPage {
 public:
  static constexpr std::uint32_t most_bytes = 2048;

  /// The last store, and two of the loads and atomics since.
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
  std::uint16_t bytes_;
  std::uint16_t cell_bits_;
  std::int32_t visits_left_ = 0;
};

}  // namespace gpulab::sim
