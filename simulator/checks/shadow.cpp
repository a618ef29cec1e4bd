#include "simulator/checks/shadow.hpp"

#include <bit>
#include <utility>

namespace gpulab::sim {
namespace {

template <class T>
void repeat_each(std::vector<T>& cells, std::size_t times) {
  std::vector<T> repeated;
  repeated.reserve(cells.size() * times);
  for (const T& cell : cells) repeated.insert(repeated.end(), times, cell);
  cells = std::move(repeated);
}

}  // namespace

/// One warp's access, lane by lane.
class Shadow::Visit {
 public:
  Visit(const LoggedEvent& access, const Kernel& kernel, const BlockClock& clock, RaceList& races)
      : access_(access), kernel_(kernel), clock_(clock), races_(races) {
    stamp_.epoch = clock.now();
    stamp_.kind_bits = static_cast<std::uint32_t>(access.kind);
    stamp_.instruction = access.instruction;
  }

  void set_lane(int lane, std::uint32_t offset) {
    thread_ = access_.warp * warp_size + lane;
    stamp_.thread = thread_;
    offset_ = offset;
  }

  void store(Page& page, std::uint32_t cell, std::uint32_t digest, bool counts) {
    Store& last = page.stores[cell];
    if (!clock_.precedes(last.stamp, thread_)) compare(last.stamp, counts, last.digest == digest);
    last = {stamp_, digest};
    if (page.sharers.empty()) return;
    for (Stamp& sharer : page.sharers[cell]) {
      if (!clock_.precedes(sharer, thread_)) compare(sharer, counts, false);
      sharer = {};
    }
  }

  void share(Page& page, std::uint32_t cell, bool counts) {
    if (!page.stores.empty() && !clock_.precedes(page.stores[cell].stamp, thread_)) {
      compare(page.stores[cell].stamp, counts, false);
    }
    Sharers& sharers = page.sharers[cell];
    Stamp* place = nullptr;
    for (Stamp& sharer : sharers) {
      const bool is_free = clock_.history().is_forgotten(sharer.epoch);
      if (!is_free && conflicts_with(sharer)) compare(sharer, counts, false);
      if (place == nullptr &&
          (is_free || (sharer.kind() == access_.kind && clock_.precedes(sharer, thread_)))) {
        place = &sharer;
      }
    }
    if (place == nullptr && is_worth_keeping(sharers)) place = &sharers[1];
    if (place != nullptr) *place = stamp_;
  }

 private:
  /// Loads and atomics get along, except an atomic write with a plain load, or with an atomic of
  /// another block when either is atomic only within its own.
  [[nodiscard]] bool conflicts_with(Stamp sharer) const {
    const auto either_is = [&](AccessKind kind) {
      return sharer.kind() == kind || access_.kind == kind;
    };
    if (!either_is(AccessKind::atomic_write)) return false;
    if (either_is(AccessKind::load)) return true;
    return access_.allocation != nullptr &&
           (access_.scope == Scope::block ||
            kernel_.instructions[sharer.instruction].scope == Scope::block) &&
           clock_.history().block_of(sharer.epoch) != clock_.block();
  }

  [[nodiscard]] int distance(Stamp a, Stamp b) const {
    if (clock_.history().block_of(a.epoch) != clock_.history().block_of(b.epoch)) return 2;
    return a.thread / warp_size != b.thread / warp_size ? 1 : 0;
  }

  [[nodiscard]] bool is_worth_keeping(const Sharers& sharers) const {
    if (sharers[0].kind() != sharers[1].kind()) return sharers[0].kind() != access_.kind;
    return sharers[0].kind() != access_.kind ||
           distance(sharers[0], stamp_) >= distance(sharers[0], sharers[1]);
  }

  void compare(Stamp earlier, bool counts, bool same_value) {
    const Order order = clock_.order(earlier, thread_);
    if (order == Order::ordered) return;
    Race race;
    race.earlier = {earlier.instruction, clock_.history().block_of(earlier.epoch),
                    static_cast<int>(earlier.thread), earlier.kind()};
    race.later = {access_.instruction, clock_.block(), static_cast<int>(thread_), access_.kind};
    race.allocation = access_.allocation;
    race.offset = offset_;
    race.order = order;
    race.stores_same_value = same_value;
    race.count = counts ? 1 : 0;
    races_.add(race);
  }

  const LoggedEvent& access_;
  const Kernel& kernel_;
  const BlockClock& clock_;
  RaceList& races_;
  Stamp stamp_;
  std::uint32_t thread_ = 0;
  std::uint32_t offset_ = 0;
};

void Shadow::split_cells(Page& page, std::uint32_t size) {
  const std::size_t times = (1U << page.cell_bits) / size;
  repeat_each(page.stores, times);
  repeat_each(page.sharers, times);
  page.cell_bits = std::countr_zero(size);
}

void Shadow::check(const LoggedEvent& access, const EventLog& log, const Kernel& kernel,
                   const BlockClock& clock, RaceList& races) {
  const std::uint32_t size = kernel.instructions[access.instruction].access_size();
  const auto& offsets = log.row(access.offsets);
  const bool is_store = access.kind == AccessKind::store;
  Visit visit(access, kernel, clock, races);
  for (const int lane : LanesOf(access.lanes)) {
    const std::uint32_t offset = access.base + offsets[lane];
    Page& page = pages_[offset / page_bytes];
    if (size < 1U << page.cell_bits) split_cells(page, size);
    if (is_store && page.stores.empty()) page.stores.resize(page_bytes >> page.cell_bits);
    if (!is_store && page.sharers.empty()) page.sharers.resize(page_bytes >> page.cell_bits);

    visit.set_lane(lane, offset);
    const std::uint32_t first = offset % page_bytes >> page.cell_bits;
    for (std::uint32_t cell = first; cell < first + (size >> page.cell_bits); ++cell) {
      if (is_store) {
        visit.store(page, cell, log.row(access.values)[lane], cell == first);
      } else {
        visit.share(page, cell, cell == first);
      }
    }
  }
}

}  // namespace gpulab::sim
