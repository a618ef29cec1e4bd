#include "autograder/course/hints.hpp"

#include "autograder/course/yaml_entry.hpp"

namespace gpulab {
namespace {

std::vector<std::string> failures_of(const Step& step) {
  std::vector<std::string> tags = words_of(
      "build-error crashed wrong too-slow rejected api-error assert barrier hang invalid-pointer "
      "misaligned out-of-bounds printf race uninitialized use-after-free warp-mask");
  const auto add = [&](const std::vector<std::string>& more) {
    for (const std::string& tag : more) {
      if (std::ranges::count(tags, tag) == 0) tags.push_back(tag);
    }
  };
  for (const Rule& rule : step.rules) add(rule.counters);
  for (const Case& each : step.cases) add(parameter_tags(each));
  return tags;
}

Hint read_hint(const Entry& entry, const Step& step) {
  if (!entry.has("when") && !entry.has("text")) return {entry.sentence()};
  entry.allow_only({"when", "text"});
  const Entry when = entry.get("when");
  Hint hint = {entry.get("text").sentence(), when.texts()};
  const std::vector<std::string> known = failures_of(step);
  for (const std::string& tag : hint.when) {
    if (std::ranges::count(known, tag) > 0) continue;
    when.fail(fmt::format("'{}' is no failure of this step; there are {}", tag, join(known, ", ")));
  }
  return hint;
}

}  // namespace

std::vector<Hint> read_hints(const Entry& entry, const Step& step) {
  if (!entry.is_list()) return {read_hint(entry, step)};
  std::vector<Hint> hints;
  for (const Entry& item : entry.sentence_items()) hints.push_back(read_hint(item, step));
  if (hints.empty()) entry.fail("a step needs at least one hint");
  return hints;
}

std::vector<std::string> parameter_tags(const Case& which) {
  std::vector<std::string> tags;
  tags.reserve(which.parameters.size());
  for (const auto& [name, value] : which.parameters)
    tags.push_back(fmt::format("{}={}", name, value));
  return tags;
}

}  // namespace gpulab
