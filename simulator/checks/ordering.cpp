#include "simulator/checks/ordering.hpp"

#include <algorithm>

namespace gpulab::sim {
namespace {

constexpr int block_scope = static_cast<int>(Scope::block);
constexpr int device_scope = static_cast<int>(Scope::device);

/// The keys under which a thread's, its warp's and its block's accesses are published.
std::array<std::uint64_t, 3> parties(std::uint64_t block, std::uint64_t thread, int scope) {
  const std::uint64_t common = block << 16 | static_cast<std::uint64_t>(scope) << 12;
  return {common | thread, common | 1U << 10 | thread / warp_size, common | 2U << 10};
}

void raise(std::uint32_t& value, std::uint32_t least) { value = std::max(value, least); }

void join(Knowledge& into, const Knowledge& from) {
  for (const auto& [chain, seen] : from) {
    Seen& own = into[chain];
    raise(own.at_all, seen.at_all);
    raise(own.as_ticket, seen.as_ticket);
    for (const int scope : {block_scope, device_scope})
      raise(own.fenced[scope], seen.fenced[scope]);
  }
}

Order order_from(const Knowledge& knowledge, std::uint64_t chain, std::uint32_t number, int scope) {
  const auto found = knowledge.find(chain);
  if (found == knowledge.end() || found->second.at_all < number) return Order::unordered;
  if (found->second.fenced[scope] >= number) return Order::ordered;
  return found->second.as_ticket >= number ? Order::ticket : Order::unfenced;
}

}  // namespace

void SyncHistory::forget() {
  first_epoch_ += blocks_.size();
  blocks_.clear();
  if (!last_tickets_.empty()) last_tickets_.clear();
  if (!chains_.empty()) {
    chains_.clear();
    publications_.clear();
    relays_.clear();
  }
}

BlockClock::BlockClock(SyncHistory& history, int threads, bool has_fences)
    : history_(history),
      warps_((threads + warp_size - 1) / warp_size),
      threads_(has_fences ? warps_.size() * warp_size : 0) {}

Epoch BlockClock::tick() {
  if (!is_now_in_use_ && !history_.is_forgotten(now_)) return now_;
  is_now_in_use_ = false;
  now_ = history_.first_epoch_ + history_.blocks_.size();
  history_.blocks_.push_back(block_);
  return now_;
}

void BlockClock::begin(std::uint32_t block) {
  block_ = block;
  now_ = 0;
  meetings_.clear();
  barrier_ = tick();
  if (threads_.empty()) return;
  for (ThreadState& thread : threads_) thread = {};
  for (WarpState& warp : warps_) warp.fences = {};
  fences_ = {};
  knowledge_.clear();
}

void BlockClock::barrier() {
  barrier_ = tick();
  for (GroupFence& fence : fences_) fence.shared = fence.latest;
  for (ThreadState& thread : threads_) {
    if (thread.knowledge.empty()) continue;
    join(knowledge_, thread.knowledge);
    thread.knowledge.clear();
  }
}

void BlockClock::warp_barrier(int warp, LaneMask lanes) {
  WarpState& state = warps_[warp];
  state.last_synced = tick();
  if (lanes == all_lanes) {
    state.all_synced = now_;
  } else {
    state.synced.resize(warp_size);
    PerLane<Epoch> joined{};
    for (const int lane : LanesOf(lanes)) {
      for (int other = 0; other < warp_size; ++other)
        raise(joined[other], state.synced[lane][other]);
      joined[lane] = now_;
    }
    for (const int lane : LanesOf(lanes)) state.synced[lane] = joined;
  }
  if (threads_.empty()) return;
  for (GroupFence& fence : state.fences) fence.shared = fence.latest;
  Knowledge joined;
  for (const int lane : LanesOf(lanes)) join(joined, threads_[warp * warp_size + lane].knowledge);
  for (const int lane : LanesOf(lanes)) threads_[warp * warp_size + lane].knowledge = joined;
}

void BlockClock::arrive(int name, int warp) {
  Meeting& meeting = meetings_[name];
  for (std::size_t other = 0; other < warps_.size(); ++other) {
    raise(meeting.warps[other], warps_[warp].met[other]);
  }
  meeting.warps[warp] = tick();
  for (int lane = 0; lane < warp_size && !threads_.empty(); ++lane) {
    join(meeting.knowledge, threads_[warp * warp_size + lane].knowledge);
  }
}

void BlockClock::named_barrier(int name, LaneMask warps) {
  const Meeting& meeting = meetings_[name];
  for (const int warp : LanesOf(warps)) {
    for (std::size_t other = 0; other < warps_.size(); ++other) {
      raise(warps_[warp].met[other], meeting.warps[other]);
    }
    for (int lane = 0; lane < warp_size && !threads_.empty(); ++lane) {
      join(threads_[warp * warp_size + lane].knowledge, meeting.knowledge);
    }
  }
  meetings_.erase(name);
}

void BlockClock::fence(int warp, LaneMask lanes, Scope scope) {
  const int level = static_cast<int>(scope);
  history_.has_block_fence_ |= scope == Scope::block;
  fences_[level].latest = warps_[warp].fences[level].latest = tick();
  // Leniently, a named barrier before the fence counts for the whole block.
  const Epoch met_block = std::max(barrier_, *std::ranges::max_element(warps_[warp].met));
  for (const int lane : LanesOf(lanes)) {
    ThreadState& thread = threads_[warp * warp_size + lane];
    thread.fenced[level] = {now_, warps_[warp].last_synced, met_block};
    join(thread.knowledge, knowledge_);
    for (auto& [chain, seen] : thread.knowledge) {
      seen.fenced[level] = seen.fenced[block_scope] = seen.at_all;
    }
  }
}

void BlockClock::publish(int thread, std::uint64_t chain) {
  const ThreadState& state = threads_[thread];
  SyncHistory::Chain* written = nullptr;
  for (const int scope : {block_scope, device_scope}) {
    const Frontiers& own = state.fenced[scope];
    const std::array frontiers = {
        own.thread, std::max(own.warp, warps_[thread / warp_size].fences[scope].shared),
        std::max(own.block, fences_[scope].shared)};
    const auto keys = parties(block_, thread, scope);
    for (std::size_t party = 0; party < keys.size(); ++party) {
      if (frontiers[party] == 0) continue;
      auto& list = history_.publications_[keys[party]];
      const Epoch frontier = std::max(frontiers[party], list.empty() ? 0 : list.back().frontier);
      if (!list.empty() && list.back().chain == chain && list.back().frontier == frontier) continue;
      if (written == nullptr) {
        written = &history_.chains_[chain];
        ++written->length;
      }
      list.push_back({frontier, written->length, chain});
    }
  }
  if (written == nullptr) return;
  for (const Knowledge* knowledge :
       std::array<const Knowledge*, 2>{&state.knowledge, &knowledge_}) {
    for (const auto& [other, seen] : *knowledge) {
      if (seen.fenced[block_scope] == 0) continue;
      raise(written->passed_on[other].at_all, seen.fenced[block_scope]);
    }
  }
  for (const auto& [other, seen] : state.knowledge) {
    if (state.fenced[device_scope].thread == 0 || !history_.has_block_fence_) break;
    auto& relays = history_.relays_[{block_, other}];
    const std::uint32_t number = seen.fenced[device_scope];
    const bool is_news =
        relays.empty() || relays.back().number < number || relays.back().onward != chain;
    if (number != 0 && is_news) relays.push_back({number, written->length, chain});
  }
  written->passed_on[chain].at_all = written->length;
}

void BlockClock::atomic(int thread, std::uint64_t chain, bool reads, bool writes, bool is_ticket) {
  const auto read = reads ? history_.chains_.find(chain) : history_.chains_.end();
  if (read != history_.chains_.end()) {
    for (const auto& [other, passed] : read->second.passed_on) {
      Seen& seen = threads_[thread].knowledge[other];
      raise(seen.at_all, passed.at_all);
      if (is_ticket) raise(seen.as_ticket, passed.at_all);
    }
  }
  if (writes) publish(thread, chain);
  if (is_ticket && chain < layout::global_end) {
    history_.last_tickets_[chain] = Stamp::of(stamp(), 0, AccessKind::atomic_write, thread);
  }
}

bool BlockClock::follows_last_ticket(std::uint64_t chain, std::uint32_t thread) const {
  const auto last = history_.last_tickets_.find(chain);
  return last != history_.last_tickets_.end() && precedes(last->second, thread);
}

Order BlockClock::order_at(std::uint32_t thread, std::uint64_t chain, std::uint32_t number,
                           int scope) const {
  return std::min(order_from(threads_[thread].knowledge, chain, number, scope),
                  order_from(knowledge_, chain, number, scope));
}

Order BlockClock::relayed_order(std::uint32_t thread, std::uint32_t block,
                                const SyncHistory::Publication& publication) const {
  const auto found = history_.relays_.find({block, publication.chain});
  Order best = Order::unordered;
  if (found == history_.relays_.end()) return best;
  for (const SyncHistory::Relay& relay : found->second) {
    if (relay.number < publication.number) continue;
    best = std::min(best, order_at(thread, relay.onward, relay.onward_number, device_scope));
  }
  return best;
}

Order BlockClock::order(Stamp earlier, std::uint32_t thread) const {
  if (precedes(earlier, thread)) return Order::ordered;
  if (threads_.empty()) return Order::unordered;
  if (threads_[thread].knowledge.empty() && knowledge_.empty()) return Order::unordered;

  const std::uint32_t block = history_.block_of(earlier.epoch());
  const int needed = block == block_ ? block_scope : device_scope;
  Order best = Order::unordered;
  for (const int scope : {device_scope, block_scope}) {
    for (const std::uint64_t key : parties(block, earlier.thread(), scope)) {
      const auto found = history_.publications_.find(key);
      if (found == history_.publications_.end()) continue;
      const auto& list = found->second;
      for (auto it = std::ranges::upper_bound(list, earlier.epoch(), {},
                                              &SyncHistory::Publication::frontier);
           it != list.end(); ++it) {
        best = std::min(best, scope < needed ? relayed_order(thread, block, *it)
                                             : order_at(thread, it->chain, it->number, needed));
        if (best == Order::ordered) return best;
      }
    }
  }
  return best;
}

}  // namespace gpulab::sim
