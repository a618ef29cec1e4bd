// Changes to a program's text.
#pragma once

#include <string>
#include <vector>

#include "offload/convert/syntax.hpp"

namespace gpulab::offload {

struct Edit {
  Span span;  ///< Empty for an insertion.
  std::string text;

  bool operator==(const Edit&) const = default;
};

/// The part of `text` that `span` covers, with the edits that lie in it. Insertions at one place
/// keep their order, and a replacement that is listed twice is made once.
std::string edited(const std::string& text, Span span, std::vector<Edit> edits);
/// Adds the edits that put text around a span.
void surround(std::vector<Edit>& edits, Span span, std::string before, std::string after);

/// The blanks that open the line in which `offset` lies.
std::string indentation_at(const std::string& text, std::size_t offset);
/// Swaps the indentation `from` for `to` in all lines but the first.
std::string reindented(std::string_view text, const std::string& from, const std::string& to);

}  // namespace gpulab::offload
