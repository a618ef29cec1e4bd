// Two conflicting accesses that nothing orders.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "simulator/checks/ordering.hpp"

namespace gpulab::sim {

struct Race {
  struct Side {
    std::uint32_t instruction = 0;
    std::uint32_t block = 0;
    int thread = 0;
    AccessKind kind = AccessKind::load;
  };

  Side earlier;
  Side later;
  const Allocation* allocation = nullptr;  ///< Null in shared memory.
  std::uint32_t offset = 0;
  Order order = Order::unordered;
  bool stores_same_value = false;
  bool is_lost_update = false;  ///< A volatile read-modify-write that another write came between.
  std::uint64_t count = 1;
};

/// Keeps the first example of each sort of race between two instructions.
class RaceList {
 public:
  void add(const Race& race) {
    const auto [known, is_new] = indices_.try_emplace(
        {race.earlier.instruction, race.later.instruction, race.order, race.stores_same_value},
        races_.size());
    if (is_new) {
      races_.push_back(race);
    } else {
      races_[known->second].count += race.count;
    }
  }

  void take_from(RaceList& other) {
    for (const Race& race : other.races_) add(race);
    other.races_.clear();
    other.indices_.clear();
  }

  [[nodiscard]] const std::vector<Race>& races() const { return races_; }

 private:
  std::vector<Race> races_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, Order, bool>, std::size_t> indices_;
};

}  // namespace gpulab::sim
