#include "simulator/checks/race_check.hpp"

namespace gpulab::sim {
namespace {

using EventType = LoggedEvent::Type;

constexpr std::size_t most_deferred_loads = 8192;

void synchronise(BlockClock& clock, const LoggedEvent& event) {
  if (event.type == EventType::begin) clock.begin(event.base);
  if (event.type == EventType::barrier) clock.barrier();
  if (event.type == EventType::arrive) clock.arrive(static_cast<int>(event.base), event.warp);
  if (event.type == EventType::named_barrier)
    clock.named_barrier(static_cast<int>(event.base), event.lanes);
  if (event.type == EventType::warp_barrier) clock.warp_barrier(event.warp, event.lanes);
  if (event.type == EventType::fence) clock.fence(event.warp, event.lanes, event.scope);
}

void follow_atomic(BlockClock& clock, const Launch& launch, const LoggedEvent& event,
                   const EventLog& log) {
  const Instruction& instruction = launch.kernel.instructions[event.instruction];
  const Operand amount = instruction.sources[1];
  const bool adds_nothing =
      is_constant(amount) && lane_value(launch.constant(amount), false, 0) == 0;
  const bool is_ticket = instruction.atomic == Atomic::increment ||
                         instruction.atomic == Atomic::decrement ||
                         (instruction.atomic == Atomic::add && !adds_nothing);
  // Each block has shared memory of its own, and so chains of its own.
  const std::uint64_t origin = event.allocation != nullptr
                                   ? event.allocation->address
                                   : layout::global_end + (std::uint64_t{clock.block()} << 20);
  for (const int lane : LanesOf(event.lanes)) {
    clock.atomic(event.warp * warp_size + lane, origin + event.base + log.row(event.offsets)[lane],
                 instruction.atomic != Atomic::store, instruction.atomic != Atomic::load,
                 is_ticket);
  }
}

}  // namespace

/// Shared memory is checked as the block runs. Global memory has one shadow for all blocks, so its
/// events wait in a log for the end of the round.
class RaceCheck::BlockCheck : public BlockObserver {
 public:
  explicit BlockCheck(RaceCheck& owner)
      : owner_(owner),
        launch_(owner.launch_),
        shared_clock_(shared_history_, launch_.threads(), launch_.kernel.has_fence),
        shared_shadow_(launch_.shared_bytes),
        shared_log_(launch_),
        global_clock_(owner.history_, launch_.threads(), launch_.kernel.has_fence),
        global_log_(launch_) {}

  void begin(std::uint64_t block) override {
    forget_shared_accesses();
    shared_history_.forget();
    synchronise_both({.type = EventType::begin, .base = static_cast<std::uint32_t>(block)});
  }

  void barrier() override {
    forget_shared_accesses();
    synchronise_both({.type = EventType::barrier});
  }

  void arrive(int name, int warp) override {
    synchronise_both({.type = EventType::arrive,
                      .warp = static_cast<std::uint8_t>(warp),
                      .base = static_cast<std::uint32_t>(name)});
  }

  void named_barrier(int name, LaneMask warps) override {
    synchronise_both({.type = EventType::named_barrier,
                      .lanes = warps,
                      .base = static_cast<std::uint32_t>(name)});
  }

  void warp_barrier(int warp, LaneMask lanes) override {
    synchronise_both(
        {.type = EventType::warp_barrier, .warp = static_cast<std::uint8_t>(warp), .lanes = lanes});
  }

  void fence(int warp, LaneMask lanes, Scope scope) override {
    synchronise_both({.type = EventType::fence,
                      .scope = scope,
                      .warp = static_cast<std::uint8_t>(warp),
                      .lanes = lanes});
  }

  void access(const Access& access) override {
    if (access.space != Space::shared && access.space != Space::global) return;
    const bool is_shared = access.space == Space::shared;
    // The toolkit's own warp-synchronous code is known to work.
    if (is_shared && access.instruction->is_volatile && access.instruction->is_in_library) return;
    const bool orders = launch_.kernel.has_fence && access.kind >= AccessKind::atomic_load;
    if (orders || (!is_shared && launch_.may_write(*access.allocation))) global_log_.add(access);
    if (!orders && !is_shared) return;
    shared_log_.add(access);
    // Loads cannot race before something is written, and a barrier often comes first.
    shared_is_written_ |= is_shared && access.kind != AccessKind::load;
    if (orders || shared_is_written_ || shared_log_.events().size() > most_deferred_loads) {
      check_shared_log();
    }
  }

  void copy_lands(const Access& store) override { access(store); }

  void commit() override {
    for (const LoggedEvent& event : global_log_.events()) {
      Shadow* shadow = nullptr;
      if (event.allocation != nullptr) {
        shadow =
            &owner_.shadows_.try_emplace(event.allocation, event.allocation->size).first->second;
      }
      replay(event, global_log_, shadow, global_clock_);
    }
    global_log_.clear();
    owner_.races_.take_from(races_);
  }

 private:
  void synchronise_both(const LoggedEvent& event) {
    check_shared_log();
    synchronise(shared_clock_, event);
    global_log_.add(event);
  }

  void forget_shared_accesses() {
    shared_log_.clear();
    shared_is_written_ = false;
    if (!launch_.kernel.has_fence) shared_history_.forget();
  }

  void check_shared_log() {
    for (const LoggedEvent& event : shared_log_.events()) {
      replay(event, shared_log_, event.allocation == nullptr ? &shared_shadow_ : nullptr,
             shared_clock_);
    }
    shared_log_.clear();
  }

  /// `shadow` is null for an atomic in the other memory, which matters only for the order it gives.
  void replay(const LoggedEvent& event, const EventLog& log, Shadow* shadow, BlockClock& clock) {
    if (event.type != EventType::access) {
      synchronise(clock, event);
      return;
    }
    const Kernel& kernel = launch_.kernel;
    if (shadow != nullptr) {
      shadow->check(event, log, kernel, clock, races_);
    }
    if (kernel.has_fence && event.kind >= AccessKind::atomic_load) {
      follow_atomic(clock, launch_, event, log);
    }
  }

  RaceCheck& owner_;
  const Launch& launch_;
  RaceList races_;

  SyncHistory shared_history_;
  BlockClock shared_clock_;
  Shadow shared_shadow_;
  EventLog shared_log_;
  bool shared_is_written_ = false;

  BlockClock global_clock_;
  EventLog global_log_;
};

BlockObserver& RaceCheck::add_block_observer() {
  return *blocks_.emplace_back(std::make_unique<BlockCheck>(*this));
}

}  // namespace gpulab::sim
