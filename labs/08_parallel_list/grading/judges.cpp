// Lab 08: test data and the CPU reference. Every step gets a list that is built here.
#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "labs/08_parallel_list/grading/pool.hpp"

namespace lab08 {
namespace {

/// Which positions an operation is to pick, by the case's `pick`. A tenth unless it says otherwise.
std::vector<bool> pick_positions(Trial& trial, int n) {
  const std::string pick = trial.word("pick");
  std::vector<bool> picked(n);
  for (int p = 0; p < n; ++p) {
    const int percentile = trial.random().uniform(0, 99);
    if (pick == "all" || pick == "none") {
      picked[p] = pick == "all";
    } else if (pick == "ends") {
      picked[p] = p < 3 || p >= n - 3;
    } else if (pick == "most") {
      picked[p] = percentile < 80;
    } else {
      picked[p] = percentile < 10 || (pick == "long_run" && p >= n / 4 && p < n - n / 4);
    }
  }
  return picked;
}

/// Calls `judge` with the case's picks, or with each of the 2^n if it asks for every subset.
template <typename Judge>
void for_each_pick(Trial& trial, Judge judge) {
  const int n = trial.number("n");
  if (trial.word("pick") != "every_subset") return judge(pick_positions(trial, n));
  for (int subset = 0; subset < 1 << n; ++subset) {
    std::vector<bool> picked(n);
    for (int p = 0; p < n; ++p) picked[p] = (subset >> p & 1) != 0;
    judge(picked);
  }
}

/// Values that are below `limit` exactly where they are picked.
std::vector<int> make_elements(Trial& trial, const std::vector<bool>& picked, int limit) {
  std::vector<int> elements;
  for (const bool below : picked) {
    elements.push_back(trial.random().uniform(0, limit - 1) + (below ? 0 : limit));
  }
  return elements;
}

int make_limit(Trial& trial) { return trial.random().uniform(100'000, 500'000); }

/// How many erased slots the list starts with.
int holes_for(Trial& trial) {
  return trial.word("holes").empty() ? (trial.number("n") + 3) / 4 : trial.number("holes");
}

/// For steps that add nothing, so that a pool of any size will do.
Pool pool_of(Trial& trial, const std::vector<int>& elements) {
  return make_pool(trial, elements, holes_for(trial), trial.number("n") % 7);
}

Pool random_pool(Trial& trial) {
  return pool_of(trial, trial.random().values<int>(trial.number("n"), 2, 1'000'000));
}

std::vector<Node> nodes_except(const Pool& pool, const std::vector<bool>& erased) {
  std::vector<Node> nodes;
  for (std::size_t p = 0; p < pool.order.size(); ++p) {
    if (!erased[p]) nodes.push_back({pool.values[pool.order[p]], pool.order[p]});
  }
  return nodes;
}

std::vector<Node> all_nodes(const Pool& pool) {
  return nodes_except(pool, std::vector<bool>(pool.order.size()));
}

void expect_count(Trial& trial, int got, int expected, const std::string& things) {
  trial.expect(got == expected, "the step returned " + to_text(got) + ", but the number of " +
                                    things + " is " + to_text(expected));
}

void judge_insertion(Trial& trial, const std::vector<bool>& picked) {
  const Insertion insertion = {make_limit(trial), trial.word("children") == "varying"
                                                      ? Insertion::varying
                                                      : trial.number("children")};
  const std::vector<int> elements = make_elements(trial, picked, insertion.limit);
  int total = 0;
  for (const int value : elements) total += insertion.children_of(value);

  const std::string room = trial.word("room");
  const int holes = holes_for(trial);
  const int beyond_need = room == "exact" ? 0 : room == "one_short" ? -1 : 5;
  const int fresh = std::max(total - holes + beyond_need, 0);
  const bool fits = total <= holes + fresh;
  const Pool pool = make_pool(trial, elements, holes, fresh);
  const DeviceList list = upload(trial, pool, fits ? Changes::nodes : Changes::nothing);

  const int got = trial.call<int>(list.argument(), insertion, make_scratch(trial, pool));

  expect_count(trial, got, total, "children");
  if (!fits) return;
  std::vector<Node> nodes;
  for (const Node& parent : all_nodes(pool)) {
    nodes.push_back(parent);
    for (int i = 0; i < insertion.children_of(parent.value); ++i) {
      nodes.push_back({insertion.child_value(parent.value, i)});
    }
  }
  expect_list(trial, list, pool, nodes, std::max(holes - total, 0));
}

void judge_erase_at(Trial& trial, const std::vector<bool>& picked) {
  std::vector<int> chosen;
  for (std::size_t p = 0; p < picked.size(); ++p) {
    if (picked[p]) chosen.push_back(static_cast<int>(p));
  }
  const int count = static_cast<int>(chosen.size());
  const Pool pool = random_pool(trial);
  const DeviceList list = upload(trial, pool, Changes::everything);
  const auto order = trial.input("order", pool.order);
  const auto positions = trial.input("positions", chosen);

  trial.call(list.argument(), order, positions, count, make_scratch(trial, pool));

  expect_list(trial, list, pool, nodes_except(pool, picked), pool.free_count + count);
}

void judge_erase_if(Trial& trial, const std::vector<bool>& picked) {
  const Erasure erasure = {make_limit(trial)};
  const int count = static_cast<int>(std::count(picked.begin(), picked.end(), true));
  const Pool pool = pool_of(trial, make_elements(trial, picked, erasure.limit));
  const DeviceList list = upload(trial, pool, Changes::everything);

  const int got = trial.call<int>(list.argument(), erasure, make_scratch(trial, pool));

  expect_count(trial, got, count, "elements to erase");
  expect_list(trial, list, pool, nodes_except(pool, picked), pool.free_count + count);
}

}  // namespace

GPULAB_JUDGE(prefix_sum, trial) {
  const int n = trial.number("n");
  const auto in = trial.input("in", trial.random().values<int>(n, -99, 300));
  const auto out = trial.output<int>("out", n + 1);

  trial.call(in, out, n, trial.output<int>("spare", n + 1));

  std::vector<int> sums(n + 1);
  std::partial_sum(in.original().begin(), in.original().end(), sums.begin() + 1);
  trial.expect_equal(out, [&](std::size_t i) { return sums[i]; });
}

GPULAB_JUDGE(read_at, trial) {
  const int n = trial.number("n");
  const bool everything = trial.word("positions") == "all";
  const int count = everything ? n : trial.number("positions");
  const Pool pool = random_pool(trial);
  const DeviceList list = upload(trial, pool, Changes::nothing);
  const auto order = trial.input("order", pool.order);
  const auto positions =
      trial.input("positions", trial.random().values<int>(everything ? 0 : count, 0, n - 1));
  const auto out = trial.output<int>("out", count);

  trial.call(list.argument(), order, everything ? nullptr : positions.address(), count, out);

  trial.expect_equal(
      out, [&](std::size_t i) { return pool.values[pool.order[everything ? i : positions[i]]]; });
}

GPULAB_JUDGE(build_index, trial) {
  const Pool pool = random_pool(trial);
  const DeviceList list = upload(trial, pool, Changes::nothing);
  const auto order = trial.output<int>("order", pool.order.size());

  trial.call(list.argument(), order, make_scratch(trial, pool));

  trial.expect_equal(order, [&](std::size_t position) { return pool.order[position]; });
}

GPULAB_JUDGE(insert_after, trial) {
  for_each_pick(trial, [&](const std::vector<bool>& picked) { judge_insertion(trial, picked); });
}

GPULAB_JUDGE(erase_at, trial) {
  for_each_pick(trial, [&](const std::vector<bool>& picked) { judge_erase_at(trial, picked); });
}

GPULAB_JUDGE(erase_if, trial) {
  for_each_pick(trial, [&](const std::vector<bool>& picked) { judge_erase_if(trial, picked); });
}

GPULAB_JUDGE(grow, trial) {
  const Pool pool = random_pool(trial);
  const DeviceList list = upload(trial, pool, Changes::nothing);
  const std::size_t capacity = pool.next.size() + trial.number("more");
  const DeviceList larger = {trial.output<int>("larger.values", capacity),
                             trial.output<int>("larger.next", capacity),
                             trial.output<unsigned char>("larger.live", capacity),
                             trial.output<int>("larger.free_slots", capacity),
                             list.size,
                             list.free_count};

  trial.call(list.argument(), larger.argument());

  expect_list(trial, larger, pool, all_nodes(pool), pool.free_count);
}

}  // namespace lab08
