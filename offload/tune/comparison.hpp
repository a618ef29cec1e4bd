// Whether two runs printed the same, but for rounding.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpulab::offload {

inline constexpr double default_tolerance = 1e-4;
/// What is left of a sum that cancels is all rounding, so differences this small never count.
inline constexpr double negligible_difference = 1e-10;

/// Words and whole numbers must be equal, and blanks may differ. Other numbers may differ by
/// `tolerance` of their size, and by one in the last printed digit. Says where they first do not.
std::optional<std::string> first_difference(std::string_view expected, std::string_view actual,
                                            double tolerance);

}  // namespace gpulab::offload
