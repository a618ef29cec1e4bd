// Happens-before: whether one thread's access is sure to be visible to another thread.
//
// Every synchronisation in a block starts a new epoch, and an access is stamped with its epoch.
// Barriers order by comparing epochs. Fences order through atomics: the writes to one address form
// a numbered chain, a write after a fence publishes the accesses before that fence at its number,
// and a thread that has read the chain up to that number and then fenced is ordered after them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "simulator/checks/stamp.hpp"

namespace gpulab::sim {

/// From best to worst. `ticket` and `unfenced` lack only the later thread's fence.
enum class Order : std::uint8_t { ordered, ticket, unfenced, unordered };

/// For each chain, the number up to which a thread has read it, by how firmly.
struct Seen {
  std::uint32_t at_all = 0;
  std::uint32_t as_ticket = 0;
  std::array<std::uint32_t, 2> fenced{};  ///< By scope.
};
using Knowledge = std::map<std::uint64_t, Seen>;

/// What all the blocks that can reach one memory have in common.
class SyncHistory {
 public:
  /// Everything so far counts as ordered before everything to come.
  void forget();
  [[nodiscard]] Epoch first_epoch() const { return first_epoch_; }
  [[nodiscard]] bool is_forgotten(Epoch epoch) const { return epoch < first_epoch_; }
  [[nodiscard]] std::uint32_t block_of(Epoch epoch) const { return blocks_[epoch - first_epoch_]; }

 private:
  friend class BlockClock;

  struct Chain {
    std::uint32_t length = 0;
    Knowledge passed_on;
  };
  /// A thread's, warp's or block's accesses before `frontier` reach readers of a chain's `number`.
  struct Publication {
    Epoch frontier;
    std::uint32_t number;
    std::uint64_t chain;
  };

  /// A thread had read a chain up to `number` before a device fence, and then wrote to `onward`. So
  /// what was published there for its block alone has now reached the device.
  struct Relay {
    std::uint32_t number;
    std::uint32_t onward_number;
    std::uint64_t onward;
  };

  Epoch first_epoch_ = 1;
  bool has_block_fence_ = false;
  std::vector<std::uint32_t> blocks_;
  std::unordered_map<std::uint64_t, Chain> chains_;
  std::unordered_map<std::uint64_t, std::vector<Publication>> publications_;
  std::unordered_map<std::uint64_t, Stamp> last_tickets_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::vector<Relay>>
      relays_;  ///< By block and chain.
};

/// One block's place in a history.
class BlockClock {
 public:
  BlockClock(SyncHistory& history, int threads, bool has_fences);

  void begin(std::uint32_t block);
  void barrier();
  void warp_barrier(int warp, LaneMask lanes);
  void arrive(int name, int warp);
  void named_barrier(int name, LaneMask warps);
  void fence(int warp, LaneMask lanes, Scope scope);
  /// `chain` identifies the address. `is_ticket`: the thread takes a number, and does not poll.
  void atomic(int thread, std::uint64_t chain, bool reads, bool writes, bool is_ticket);

  /// The epoch for an access that happens now.
  Epoch stamp() {
    is_now_in_use_ = true;
    return now_;
  }
  [[nodiscard]] std::uint32_t block() const { return block_; }
  [[nodiscard]] const SyncHistory& history() const { return history_; }

  /// The quick part of `order`: by program order and barriers alone.
  [[nodiscard]] bool precedes(Stamp earlier, std::uint32_t thread) const {
    if (history_.is_forgotten(earlier.epoch())) return true;
    if (history_.block_of(earlier.epoch()) != block_) return false;
    if (earlier.epoch() < barrier_ || earlier.thread() == thread) return true;
    const WarpState& warp = warps_[thread / warp_size];
    if (earlier.epoch() < warp.met[earlier.thread() / warp_size]) return true;
    if (earlier.thread() / warp_size != thread / warp_size) return false;
    return earlier.epoch() < warp.all_synced ||
           (!warp.synced.empty() &&
            earlier.epoch() < warp.synced[thread % warp_size][earlier.thread() % warp_size]);
  }
  /// Whoever draws the last ticket has seen all earlier updates of the counter, and may reset it.
  [[nodiscard]] bool follows_last_ticket(std::uint64_t chain, std::uint32_t thread) const;
  [[nodiscard]] Order order(Stamp earlier, std::uint32_t thread) const;

 private:
  /// Accesses before these epochs lie behind a fence.
  struct Frontiers {
    Epoch thread = 0;
    Epoch warp = 0;
    Epoch block = 0;
  };
  /// A fence counts for a whole warp or block once that has synchronised after it.
  struct GroupFence {
    Epoch latest = 0;
    Epoch shared = 0;
  };
  struct ThreadState {
    std::array<Frontiers, 2> fenced;  ///< By scope, as are all such pairs.
    Knowledge knowledge;
  };
  struct WarpState {
    Epoch all_synced = 0;
    Epoch last_synced = 0;
    PerLane<Epoch> met{};                ///< For each warp, through named barriers.
    std::vector<PerLane<Epoch>> synced;  ///< For each pair of lanes, once a partial mask is used.
    std::array<GroupFence, 2> fences;
  };

  /// What the warps that have reached a named barrier bring to it.
  struct Meeting {
    PerLane<Epoch> warps{};
    Knowledge knowledge;
  };

  Epoch tick();
  void publish(int thread, std::uint64_t chain);
  [[nodiscard]] Order order_at(std::uint32_t thread, std::uint64_t chain, std::uint32_t number,
                               int scope) const;
  [[nodiscard]] Order relayed_order(std::uint32_t thread, std::uint32_t block,
                                    const SyncHistory::Publication& publication) const;

  SyncHistory& history_;
  std::uint32_t block_ = 0;
  Epoch now_ = 0;
  bool is_now_in_use_ = false;  ///< If not, a synchronisation needs no new epoch.
  Epoch barrier_ = 0;
  std::vector<WarpState> warps_;
  std::vector<ThreadState> threads_;  ///< Empty for a kernel without fences.
  std::map<int, Meeting> meetings_;
  std::array<GroupFence, 2> fences_;
  Knowledge knowledge_;  ///< What the block's threads knew at its last barrier.
};

}  // namespace gpulab::sim
