#include "autograder/course/step_digest.hpp"

#include <fmt/format.h>

#include "autograder/system/digest.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {

// The bindings stop compiling when a field is added, so that none is forgotten here.
std::string digest_of_step(const Step& step) {
  const auto& [id, title, optional, points, correctness_points, function, cases, baseline, speedups,
               rules, headers, bans, compare_with_cpu, stall_limit, hints] = step;
  std::vector<std::string> parts = {id, function, baseline, digest_of(headers),
                                    fmt::format("{} {} {} {} {}", optional, points,
                                                correctness_points, compare_with_cpu, stall_limit)};
  for (const Case& which : cases) {
    parts.push_back(fmt::format("{} {}{}", which.name, which.timed, which.large ? " large" : ""));
  }
  for (const auto& [gpu, speedup] : speedups) parts.push_back(fmt::format("{} {}", gpu, speedup));
  for (const auto& [counters, per, at_most, at_least, reason, essential, every_case] : rules) {
    parts.push_back(fmt::format("{} {} {} {} {} {}", join(counters, "+"), join(per, "*"),
                                at_most.value_or(-1), at_least.value_or(-1), essential, reason));
    if (every_case) parts.emplace_back("in every case");
  }
  for (const auto& [banned, reason] : bans) parts.push_back(join(banned, " ") + ' ' + reason);
  return digest_of(parts);
}

}  // namespace gpulab
