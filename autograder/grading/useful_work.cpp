#include "autograder/grading/useful_work.hpp"

#include <algorithm>

namespace gpulab {

UsefulWork useful_work(const sim::Activity& activity, std::set<sim::DeviceAddress> results) {
  UsefulWork useful = {activity, {}};
  const auto is_kernel = [](const sim::TimedWork& work) {
    return work.kind == sim::TimedWork::Kind::kernel;
  };
  // A timeline that was cut short does not show what the last launches read.
  if (activity.timeline.size() >= sim::Activity::longest_timeline) return useful;

  std::set<sim::DeviceAddress>& needed = results;
  needed.insert(sim::DataFlow::host);
  useful.activity.launches.clear();
  useful.activity.timeline.clear();
  auto launch = activity.launches.rbegin();
  // NOLINTNEXTLINE(modernize-loop-convert): clang-tidy 14 cannot parse std::views::reverse.
  for (auto work = activity.timeline.rbegin(); work != activity.timeline.rend(); ++work) {
    const bool is_used = std::ranges::any_of(
        work->flow.written, [&](sim::DeviceAddress array) { return needed.contains(array); });
    if (is_used) needed.insert(work->flow.read.begin(), work->flow.read.end());
    if (is_used || !is_kernel(*work)) useful.activity.timeline.push_back(*work);
    if (!is_kernel(*work)) continue;
    if (is_used) useful.activity.launches.push_back(*launch);
    useful.unused_kernels.insert((launch++)->kernel);
  }
  std::ranges::reverse(useful.activity.launches);
  std::ranges::reverse(useful.activity.timeline);
  for (const sim::LaunchRecord& used : useful.activity.launches) {
    useful.unused_kernels.erase(used.kernel);
  }
  return useful;
}

}  // namespace gpulab
