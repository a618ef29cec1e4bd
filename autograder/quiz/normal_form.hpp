// What is left of source code without its own names, its comments and its layout.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

/// Stands before the number of a name that the code itself declares.
inline constexpr char own_name_mark = '@';

/// The tokens of `code`, without #include lines. Each declaration gets a number, which replaces its
/// name wherever that is used. A name that is not declared here or in `context`, such as one of
/// CUDA or C++, stays as it is.
std::vector<std::string> normal_form(std::string_view code, std::string_view context = {});

}  // namespace gpulab
