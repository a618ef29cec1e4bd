// What the grader and the harness in a step's program say to each other: one request, one reply.
// The step can tamper with anything on its side, so no expected value ever crosses.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "autograder/judge/value_type.hpp"

namespace gpulab::harness {

inline constexpr int control_descriptor = 190;
inline constexpr int arena_descriptor = 191;  ///< Memory that both processes can map.

inline constexpr std::size_t most_parameters = 16;
using Value = std::array<std::byte, 128>;

enum class Operation : std::uint32_t {
  describe,     ///< Starts CUDA and replies with the step's signature.
  call,         ///< Calls the step with `arguments` and waits for the device.
  timed_call,   ///< The same, on a cold L2, between CUDA events.
  map,          ///< Makes `size` bytes of the arena at `offset` a host array.
  unmap,        ///< Ends that for `address` and `size`.
  pin,          ///< cudaHostRegister of `size` bytes at `address`.
  unpin,        ///< cudaHostUnregister of `address`.
  allocate,     ///< cudaMalloc of `size` bytes.
  release,      ///< cudaFree of `address`.
  upload,       ///< `size` bytes from `offset` in the arena to `address` on the device.
  download,     ///< The other way.
  time_copies,  ///< Copies `size` pageable bytes to the device and `size_back` from it.
};

struct Request {
  Operation operation = Operation::describe;
  std::int32_t failing_allocation = 0;  ///< Which cudaMalloc of a call fails, from 1.
  std::uint64_t address = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t size_back = 0;
  std::array<Value, most_parameters> arguments{};
};

struct Signature {
  judge::ValueType result;
  std::uint64_t parameter_count = 0;
  std::array<judge::ValueType, most_parameters> parameters{};
};

struct Reply {
  std::int32_t device_error = 0;   ///< The operation failed with this cudaError_t.
  std::int32_t pending_error = 0;  ///< What the step left for cudaGetLastError.
  std::array<char, 128> error_text{};
  std::uint64_t allocation_failed = 0;
  std::uint64_t address = 0;
  double time_us = 0;
  Value result{};
  Signature signature;
};

}  // namespace gpulab::harness
