#include <fmt/format.h>

#include "simulator/checks/reports.hpp"

namespace gpulab::sim {
namespace {

using Source = UndefinedUse::Source;

std::string_view effect_of(UndefinedUse::Sink sink) {
  constexpr std::array effects = {"decides a branch", "forms an address", "goes into an atomic",
                                  "is printed", "reaches global memory"};
  return effects[static_cast<int>(sink)];
}

}  // namespace

Finding report_undefined(const Narrator& narrator, const UndefinedUse& use) {
  const UndefinedUse::Origin& origin = use.origin;
  Finding finding;
  finding.kind = "uninitialized";
  std::string label = "reads it";
  if (origin.source == Source::global) {
    finding.message = fmt::format("{} is read where nothing has been written",
                                  narrator.host().quoted_name(*origin.allocation));
    finding.help.emplace_back("new device memory is not zero: what should it start out as?");
  } else if (origin.source == Source::shared) {
    finding.message = fmt::format("{} is read where nothing has been written",
                                  narrator.shared_array(origin.offset).first);
    finding.help.emplace_back("shared memory starts out as garbage in every block: who sets this?");
  } else if (origin.source == Source::absent_lane) {
    finding.kind = "warp-mask";
    finding.message = "a shuffle reads from a lane that does not take part";
    finding.help.emplace_back("did that lane return early, or is the block not whole warps?");
    label = "gets an undefined value";
  } else {
    finding.message = "a local variable is used before it is set";
    finding.help.emplace_back("a variable or array that is declared without a value holds garbage");
    label = "uses it";
  }

  const std::string effect = fmt::format(
      "in {}, that value {}", narrator.thread(use.thread, use.block), effect_of(use.sink));
  narrator.add_site(finding, origin.site, use.site == origin.site ? effect : label);
  if (use.site != origin.site) narrator.add_site(finding, use.site, effect);
  if (origin.allocation != nullptr) {
    narrator.host().add_location(finding, origin.allocation->made_at, "allocates it");
  }
  return finding;
}

}  // namespace gpulab::sim
