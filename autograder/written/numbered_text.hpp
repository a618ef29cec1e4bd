// Splits free-form Markdown at the numbers of its questions or answers.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gpulab {

/// Each line of the text is in exactly one of these.
struct NumberedText {
  std::string preamble;              ///< What stands before the first number.
  std::map<int, std::string> parts;  ///< Each starts with the line that holds its number.
};

/// Knows "2.", "2)", "**2.**", "## 2", "Q2" and "Question 2", for numbers from 1 to `last`. Nested
/// lists and code stay in their part. Where the numbering is ambiguous, all is preamble.
NumberedText split_at_numbers(std::string_view text, int last);

/// The text under the heading "## TITLE", down to the next heading that is as high.
std::string markdown_section(std::string_view text, std::string_view title);

}  // namespace gpulab
