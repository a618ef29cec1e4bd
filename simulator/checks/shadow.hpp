// For each word of a memory, the accesses that a later one could race with.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simulator/checks/event_log.hpp"
#include "simulator/checks/race.hpp"

namespace gpulab::sim {

class Shadow {
 public:
  explicit Shadow(std::size_t bytes) : pages_(bytes / page_bytes + 1) {}

  /// Adds to `races` what conflicts with a logged access, and remembers it.
  void check(const LoggedEvent& access, const EventLog& log, const Kernel& kernel,
             const BlockClock& clock, RaceList& races);

 private:
  static constexpr std::uint32_t page_bytes = 2048;

  struct Store {
    Stamp stamp;
    std::uint32_t digest = 0;
  };
  /// Two of the loads and atomics since the last store, as far apart as possible: a later store
  /// that is ordered after both is nearly always ordered after all.
  using Sharers = std::array<Stamp, 2>;

  /// Either table is empty until needed. Cells are words until a narrower access splits them.
  struct Page {
    std::uint32_t cell_bits = 2;
    std::vector<Store> stores;
    std::vector<Sharers> sharers;
  };

  class Visit;

  static void split_cells(Page& page, std::uint32_t size);

  std::vector<Page> pages_;
};

}  // namespace gpulab::sim
