// Splits C++ source into tokens, without preprocessing it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

struct Token {
  /// A symbol is one character, "::" or "->". A directive's end is the symbol "\n".
  enum class Kind { word, literal, symbol, comment };

  Kind kind = Kind::symbol;
  std::string_view text;  ///< A part of the source.
};

/// Accepts any text. Only white space and the backslashes that continue lines are left out.
std::vector<Token> tokens_of(std::string_view source);

/// With spaces in place of comments, so that all else keeps its line and column.
std::string without_comments(std::string_view source);

}  // namespace gpulab
