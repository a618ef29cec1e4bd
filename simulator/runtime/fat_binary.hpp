// Finds the PTX in what nvcc embeds in an object file.
#pragma once

#include <optional>
#include <string_view>

namespace gpulab::sim {

/// Nothing if `image` holds no PTX as plain text.
std::optional<std::string_view> ptx_in_fat_binary(std::string_view image);

}  // namespace gpulab::sim
