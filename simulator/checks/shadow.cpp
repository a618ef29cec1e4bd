#include "simulator/checks/shadow.hpp"

#include <bit>
#include <cstring>
#include <new>
#include <utility>

namespace gpulab::sim {
namespace {

using enum ShadowPage::Table;

constexpr std::uint32_t page_bytes = ShadowPage::most_bytes;
// A page is packed once this many others have fallen due after it. No shared memory has as many.
constexpr std::size_t packing_delay = 128;
// With this many bytes of memory for each of its entries, a StampBook takes at most as much again.
constexpr std::size_t bytes_for_a_book_entry = 16;

/// The stamps of neighbouring lanes, which are about to meet those of neighbouring cells.
template <int Lanes>
struct StampRun {
  std::uint64_t first;
  std::uint64_t oldest_live;

  /// Whether each cell's stamp is forgotten, or has the same `bits` as its lane's.
  [[gnu::always_inline]] bool finds_only_own(const Stamp* table, std::uint32_t cell,
                                             std::uint64_t bits) const {
    if (table == nullptr) return true;
    std::uint64_t foreign = 0;
#pragma omp simd reduction(| : foreign)
    for (std::uint64_t lane = 0; lane < Lanes; ++lane) {
      const std::uint64_t earlier = table[cell + lane].bits;
      foreign |= (earlier ^ (first + lane)) & (earlier < oldest_live ? 0 : bits);
    }
    return foreign == 0;
  }

  [[gnu::always_inline]] void write(Stamp* table, std::uint32_t cell) const {
#pragma omp simd
    for (std::uint64_t lane = 0; lane < Lanes; ++lane) table[cell + lane].bits = first + lane;
  }

  /// Deals with the usual case: only a lane's own thread has been at its cell, if any has.
  [[gnu::always_inline]] bool settle(ShadowPage& page, std::uint32_t cell, bool is_store) const {
    const std::uint64_t harmless = Stamp::author_bits | (is_store ? 0 : Stamp::kind_bits);
    if (!finds_only_own(page.find(stores), cell, Stamp::author_bits) ||
        !finds_only_own(page.find(first_sharers), cell, harmless) ||
        !finds_only_own(page.find(second_sharers), cell, harmless)) {
      return false;
    }
    write(page.make(is_store ? stores : first_sharers), cell);
    if (!is_store) return true;
    for (Stamp* sharers : {page.find(first_sharers), page.find(second_sharers)}) {
      for (int lane = 0; lane < Lanes && sharers != nullptr; ++lane) sharers[cell + lane] = {};
    }
    return true;
  }
};

GPULAB_VECTORISED bool settle_lanes(int lanes, std::uint64_t first, std::uint64_t oldest_live,
                                    ShadowPage& page, std::uint32_t cell, bool is_store) {
  return lanes == warp_size
             ? StampRun<warp_size>{first, oldest_live}.settle(page, cell, is_store)
             : StampRun<AccessPattern::octet>{first, oldest_live}.settle(page, cell, is_store);
}

}  // namespace

/// One warp's access.
class Shadow::Visit {
 public:
  Visit(Shadow& shadow, const LoggedEvent& access, const EventLog& log, const Kernel& kernel,
        BlockClock& clock, RaceList& races)
      : shadow_(shadow),
        access_(access),
        log_(log),
        kernel_(kernel),
        clock_(clock),
        races_(races),
        pattern_(log.pattern(access)),
        size_(kernel.instructions[access.instruction].access_size()),
        first_(Stamp::of(clock.stamp(), access.instruction, access.kind, access.warp * warp_size)),
        oldest_live_(Stamp::of(clock.history().first_epoch(), 0, {}, 0)) {}

  void run() {
    const int adjacent = pattern_.adjacent_lanes(size_);
    LaneMask left = pattern_.lanes;
    for (int lane = 0; lane < warp_size && adjacent > 1; lane += adjacent) {
      if (!settle(lane, adjacent)) break;
      left &= ~(all_lanes >> (warp_size - adjacent) << lane);
    }
    if (left != 0 && (is_scattered() || !shadow_.book_.is_empty())) {
      visit_short_and_long(left);
    } else if (left != 0) {
      visit_long(left);
    }
    if (!is_store()) return;
    scatter(shadow_.stored_.get() + access_.base, pattern_, log_.values(access_), size_);
  }

 private:
  [[nodiscard]] bool is_store() const { return access_.kind == AccessKind::store; }
  [[nodiscard]] std::uint32_t offset_of(int lane) const {
    return access_.base + pattern_.offsets[lane];
  }

  [[gnu::always_inline]] ShadowPage& open_page(std::uint32_t offset) {
    ShadowPage& page = shadow_.pages_[offset / page_bytes];
    page.open_for(size_);
    return page;
  }

  bool settle(int lane, int lanes) {
    const std::uint32_t offset = offset_of(lane);
    if (offset % page_bytes + lanes * size_ > page_bytes) return false;
    ShadowPage& page = open_page(offset);
    if (page.short_cells() != nullptr) page.lengthen(shadow_.book_);
    if (size_ >> page.cell_bits() != 1 ||
        !settle_lanes(lanes, first_.bits + lane, oldest_live_.bits, page, page.index_of(offset),
                      is_store())) {
      return false;
    }
    if (page.count_visits(lanes)) shadow_.pack_later(page);
    return true;
  }

  /// Deals with a cell that many blocks load or update with this same instruction.
  [[gnu::always_inline]] bool joins_crowd(ShadowPage& page, std::uint32_t cell, Stamp stamp) const {
    Stamp* seconds = page.find(second_sharers);
    if (seconds == nullptr || access_.allocation == nullptr || access_.scope == Scope::block ||
        !seconds[cell].is_like(stamp) ||
        (page.find(stores) != nullptr && is_live(page.find(stores)[cell]))) {
      return false;
    }
    const Stamp first = page.make(first_sharers)[cell];
    if (!is_live(first) || !first.is_like(stamp) ||
        clock_.history().block_of(first.epoch()) == clock_.block()) {
      return false;
    }
    seconds[cell] = stamp;
    return true;
  }

  [[gnu::noinline]] void visit_cells(ShadowPage& page, int lane) {
    const std::uint32_t first = page.index_of(offset_of(lane));
    stamp_ = {first_.bits + lane};
    for (std::uint32_t part = 0; part < size_ >> page.cell_bits(); ++part) {
      if (joins_crowd(page, first + part, stamp_) ||
          StampRun<1>{stamp_.bits, oldest_live_.bits}.settle(page, first + part, is_store())) {
        continue;
      }
      part_ = part << page.cell_bits();
      Cell cell = page.cell_at(first + part);
      update(cell);
      page.set_cell(first + part, cell);
    }
  }

  /// Its lanes are a page or more apart on average, in a memory so large that room matters.
  [[nodiscard]] bool is_scattered() const {
    return shadow_.bytes_ > packing_delay * page_bytes &&
           pattern_.span >= (std::popcount(pattern_.lanes) - 1) * page_bytes;
  }

  [[gnu::noinline]] void visit_short_cells(ShadowPage& page, int lane, ShortStamp own) {
    const std::uint32_t first = page.index_of(offset_of(lane));
    stamp_ = {first_.bits + lane};
    for (std::uint32_t part = 0; part < size_ >> page.cell_bits(); ++part) {
      part_ = part << page.cell_bits();
      page.short_cells()->update(first + part, shadow_.book_, own,
                                 [&](Cell& cell) { update(cell); });
    }
  }

  [[gnu::noinline]] void visit_short_and_long(LaneMask lanes) {
    const bool scatters = is_scattered();
    ShortStamp lane_zero = 0;
    LaneMask waiting = 0;  // On long pages. They go together, and before any later lane.
    for (const int lane : LanesOf(lanes)) {
      const std::uint32_t offset = offset_of(lane);
      ShadowPage& page = open_page(offset);
      if (scatters) page.shorten_if_blank();
      if (page.short_cells() != nullptr && lane_zero == 0) {
        lane_zero = shadow_.book_.shorten(first_);
        if (lane_zero == 0) page.lengthen(shadow_.book_);
      }
      if (page.short_cells() == nullptr) {
        waiting |= 1U << lane;
        continue;
      }
      if (waiting != 0) visit_long(std::exchange(waiting, 0));
      if (size_ >> page.cell_bits() != 1 ||
          !page.short_cells()->settle(page.index_of(offset), shadow_.book_, lane_zero + lane,
                                      is_store())) {
        visit_short_cells(page, lane, lane_zero + lane);
      }
    }
    if (waiting != 0) visit_long(waiting);
  }

  void visit_long(LaneMask lanes) {
    is_store() ? visit_each<true>(lanes) : visit_each<false>(lanes);
  }

  /// Its locals stay in registers, where members would be read again after each stamp is written.
  template <bool IsStore>
  void visit_each(LaneMask lanes) {
    ShadowPage* const pages = shadow_.pages_.data();
    const std::uint32_t* const offsets = pattern_.offsets.data();
    const std::uint32_t base = access_.base;
    const std::uint32_t size = size_;
    const StampRun<1> lane_zero{first_.bits, oldest_live_.bits};
    for (const int lane : LanesOf(lanes)) {
      const std::uint32_t offset = base + offsets[lane];
      ShadowPage& page = pages[offset / page_bytes];
      page.open_for(size);
      const StampRun<1> own{lane_zero.first + lane, lane_zero.oldest_live};
      if (size >> page.cell_bits() != 1 || !own.settle(page, page.index_of(offset), IsStore)) {
        visit_cells(page, lane);
      }
      if (page.count_visits(1)) shadow_.pack_later(page);
    }
  }

  [[nodiscard]] bool follows(Stamp earlier) const {
    return clock_.precedes(earlier, stamp_.thread());
  }

  /// Whether the lane stores to its cell what the `earlier` store did.
  [[nodiscard]] bool stores_same_value(Stamp earlier) const {
    const int lane = stamp_.thread() % warp_size;
    const int other = earlier.thread() % warp_size;
    const bool is_this_access = earlier.bits == first_.bits + other && other < lane &&
                                has_lane(pattern_.lanes, other) &&
                                offset_of(other) == offset_of(lane);
    const std::size_t cell_bytes = 1U << shadow_.pages_[offset_of(lane) / page_bytes].cell_bits();
    const std::byte* values = log_.values(access_);
    const std::byte* theirs =
        is_this_access ? values + other * size_ : shadow_.stored_.get() + offset_of(lane);
    return std::memcmp(theirs + part_, values + lane * size_ + part_, cell_bytes) == 0;
  }

  void update(Cell& cell) { is_store() ? store(cell) : share(cell); }

  void store(Cell& cell) {
    if (!follows(cell.store)) compare(cell.store, stores_same_value(cell.store));
    for (const Stamp sharer : {cell.first, cell.second}) {
      if (!follows(sharer)) compare(sharer, false);
    }
    cell = {stamp_, {}, {}};
  }

  /// A cell keeps two of the loads and atomics since its last store, as far apart as possible: a
  /// later store that is ordered after both is nearly always ordered after all.
  void share(Cell& cell) {
    if (!follows(cell.store)) compare(cell.store, false);
    for (const Stamp sharer : {cell.first, cell.second}) {
      if (is_live(sharer) && conflicts_with(sharer)) compare(sharer, false);
    }
    if (can_replace(cell.first)) {
      cell.first = stamp_;
    } else if (is_worth_keeping(cell.first, cell.second) || can_replace(cell.second)) {
      cell.second = stamp_;
    }
  }

  [[nodiscard]] bool is_live(Stamp stamp) const { return stamp.bits >= oldest_live_.bits; }

  [[nodiscard]] bool can_replace(Stamp sharer) const {
    return !is_live(sharer) || (sharer.kind() == access_.kind && follows(sharer));
  }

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
            kernel_.instructions[sharer.instruction()].scope == Scope::block) &&
           clock_.history().block_of(sharer.epoch()) != clock_.block();
  }

  [[nodiscard]] int distance(Stamp a, Stamp b) const {
    if (clock_.history().block_of(a.epoch()) != clock_.history().block_of(b.epoch())) return 2;
    return a.thread() / warp_size != b.thread() / warp_size ? 1 : 0;
  }

  [[nodiscard]] bool is_worth_keeping(Stamp first, Stamp second) const {
    if (!is_live(second) || first.kind() != access_.kind) return true;
    return first.kind() == second.kind() && distance(first, stamp_) >= distance(first, second);
  }

  [[gnu::noinline]] void compare(Stamp earlier, bool same_value) {
    const Order order = clock_.order(earlier, stamp_.thread());
    if (order == Order::ordered) return;
    const std::uint32_t offset = offset_of(stamp_.thread() % warp_size);
    if (earlier.kind() == AccessKind::atomic_write && access_.kind <= AccessKind::store &&
        access_.allocation != nullptr &&
        kernel_.instructions[earlier.instruction()].result_is_used &&
        clock_.follows_last_ticket(access_.allocation->address + offset, stamp_.thread())) {
      return;
    }
    Race race;
    race.earlier = {earlier.instruction(), clock_.history().block_of(earlier.epoch()),
                    static_cast<int>(earlier.thread()), earlier.kind()};
    race.later = {access_.instruction, clock_.block(), static_cast<int>(stamp_.thread()),
                  access_.kind};
    race.allocation = access_.allocation;
    race.offset = offset;
    race.order = order;
    race.stores_same_value = same_value;
    race.count = part_ == 0 ? 1 : 0;
    races_.add(race);
  }

  Shadow& shadow_;
  const LoggedEvent& access_;
  const EventLog& log_;
  const Kernel& kernel_;
  const BlockClock& clock_;
  RaceList& races_;
  const AccessPattern& pattern_;
  const std::uint32_t size_;
  const Stamp first_;  ///< Lane 0's.
  const Stamp oldest_live_;

  // The lane that is looked at closely, and where the cell is among its bytes.
  Stamp stamp_;
  std::uint32_t part_ = 0;
};

Shadow::Shadow(std::size_t bytes) : bytes_(bytes), book_(bytes / bytes_for_a_book_entry) {
  pages_.reserve(bytes / page_bytes + 1);
  pages_.resize(bytes / page_bytes);
  pages_.emplace_back(bytes % page_bytes);
}

void Shadow::pack_later(ShadowPage& page) {
  if (due_.size() < packing_delay) return due_.push_back(&page);
  std::exchange(due_[next_due_++ % packing_delay], &page)->pack();
}

void Shadow::prefetch(const LoggedEvent& access, const EventLog& log) const {
  const AccessPattern& pattern = log.pattern(access);
  if (pattern.span <= packing_delay * page_bytes) return;
  for (const int lane : LanesOf(pattern.lanes)) {
    const std::uint32_t offset = access.base + pattern.offsets[lane];
    const ShadowPage& page = pages_[offset / page_bytes];
    const std::uint32_t cell = page.index_of(offset);
    if (page.short_cells() != nullptr) page.short_cells()->prefetch(cell);
    for (const Stamp* table : {page.find(stores), page.find(first_sharers)}) {
      if (table != nullptr) __builtin_prefetch(table + cell);
    }
    if (access.kind == AccessKind::store && stored_) __builtin_prefetch(stored_.get() + offset);
  }
}

void Shadow::check(const LoggedEvent& access, const EventLog& log, const Kernel& kernel,
                   BlockClock& clock, RaceList& races) {
  if (access.kind == AccessKind::store && stored_ == nullptr) {
    stored_ = new_storage(bytes_);
    if (stored_ == nullptr) throw std::bad_alloc();
  }
  Visit(*this, access, log, kernel, clock, races).run();
}

}  // namespace gpulab::sim
