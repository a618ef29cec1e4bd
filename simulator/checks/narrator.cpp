#include <fmt/format.h>

#include <utility>

#include "simulator/checks/reports.hpp"

namespace gpulab::sim {
namespace {

std::string position(std::uint64_t index, Dim3 shape) {
  const auto [x, y, z] = coordinates(index, shape);
  if (shape.z > 1) return fmt::format("({}, {}, {})", x, y, z);
  return shape.y > 1 ? fmt::format("({}, {})", x, y) : std::to_string(x);
}

}  // namespace

std::string Narrator::block(std::uint64_t index) const {
  return "block " + position(index, launch_.grid);
}

std::string Narrator::thread(int index) const { return "thread " + position(index, launch_.block); }

std::string Narrator::thread(int index, std::uint64_t in_block) const {
  return fmt::format("{} of {}", thread(index), block(in_block));
}

std::pair<std::string, const Array*> Narrator::shared_array(std::uint32_t offset) const {
  for (const Array& array : launch_.shared_arrays) {
    if (offset - array.offset < array.size) return {fmt::format("`{}`", array.name), &array};
  }
  return {"shared memory", nullptr};
}

std::string Narrator::element(const std::string& array, std::int64_t index) {
  if (!array.starts_with('`')) return fmt::format("element {} of {}", index, array);
  return fmt::format("{}[{}]`", array.substr(0, array.size() - 1), index);
}

void Narrator::add_site(Finding& finding, std::uint32_t site, std::string label) const {
  const Location& location = launch_.kernel.sites[site];
  if (location.line == 0) {
    finding.notes.push_back(fmt::format("in `{}`: {}", launch_.kernel.name, label));
  } else if (host_.is_library_file(location.file) && host_.locate(launched_at_)) {
    add_launch_site(finding, fmt::format("in a library's kernel that this launches: {}", label));
  } else {
    finding.locations.push_back({location.file, location.line, std::move(label)});
  }
}

void Narrator::add_launch_site(Finding& finding, std::string label) const {
  host_.add_location(finding, launched_at_, std::move(label));
}

Finding refusal(const std::string& what) {
  Finding finding;
  finding.kind = unsupported_kind;
  finding.message = fmt::format("the simulator does not support {}", what);
  finding.notes.emplace_back("this is a limit of gpulab, not a mistake in the program");
  return finding;
}

std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", count, singular)
                        : fmt::format("{} {}", count, plural);
}

}  // namespace gpulab::sim
