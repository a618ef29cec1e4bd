// Plays any bytes as requests to a RuntimeServer, for the property tests and the fuzzer.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpulab::sim::test {

/// What nvcc would embed for this PTX.
std::string fat_binary_of(std::string_view ptx);

struct Played {
  std::size_t succeeded = 0;
  std::size_t failed = 0;
  std::size_t launches = 0;
};

/// The bytes choose calls and arguments, often among earlier results, so that requests get deep.
/// Throws if the server stays open and does not reply in due form.
Played play_requests(std::string_view bytes);

}  // namespace gpulab::sim::test
