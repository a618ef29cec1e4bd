#include "autograder/course/header_bans.hpp"

#include "autograder/course/yaml_entry.hpp"

namespace gpulab {

std::vector<HeaderBan> read_header_bans(const Entry& entry) {
  std::vector<HeaderBan> bans;
  for (const Entry& item : entry.items()) {
    item.allow_only({"header", "reason"});
    const Entry headers = item.get("header");
    bans.push_back({headers.texts(), item.get("reason").sentence()});
    if (bans.back().headers.empty()) headers.fail("header is empty");
    // A name in another form would never match, and so ban nothing.
    for (const std::string& header : bans.back().headers) {
      if (header.find_first_of("<>\"*") == std::string::npos &&
          fs::path(header).lexically_normal().string() == header) {
        continue;
      }
      headers.fail("write a header as cooperative_groups/reduce.h, and a folder as cuda/std/");
    }
  }
  return bans;
}

}  // namespace gpulab
