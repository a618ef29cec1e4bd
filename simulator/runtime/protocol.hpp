// The messages between a program's runtime library and the server. Each request gets one reply.
// Bulk data goes through a staging area at the start of a file that both processes map.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace gpulab::sim::protocol {

inline constexpr int socket_descriptor = 200;
inline constexpr int memory_descriptor = 201;
inline constexpr std::size_t staging_bytes = std::size_t{1} << 20;

/// In each comment: the arguments [and the payload] -> the results [and the reply's payload].
enum class Call : std::uint32_t {
  extend_payload,    // [more of the next request's payload]
  load_module,       // [fat binary] -> module
  find_kernel,       // module [name] -> kernel [each parameter's offset and size, as uint32]
  find_variable,     // module [name] -> address, size
  describe_device,   // -> memory in all, memory free [DeviceLimits, then the name]
  describe_kernel,   // kernel -> registers, shared, local, most threads, most dynamic shared
  allow_shared,      // kernel, bytes
  occupancy,         // kernel, threads, dynamic shared -> blocks for each multiprocessor
  launch,            // kernel, grid x y z, block x y z, dynamic shared [parameters]
  allocate,          // Memory, bytes -> address, offset in the shared file
  free,              // address, whether it should be pinned -> bytes that the program has mapped
  copy,              // to, from, bytes, Direction, bytes done so far [a part] -> [a part]
  set,               // address, value, bytes
  synchronise,       // -> the modelled clock in microseconds, as a double's bits
  take_output,       // -> [what kernels have printed]
  reset,             //
  report_misuse,     // Status [what the program did]
  report_refusal,    // [what the program needs]
  report_host_fault  // address
};

enum class Memory : std::uint32_t { device, managed, pinned };

// These two have the values of cudaMemcpyKind and cudaError_t.
enum class Direction : std::uint32_t { within_host, to_device, to_host, within_device, inferred };
enum class Status : std::uint32_t {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_configuration = 9,
  invalid_symbol = 13,
  invalid_direction = 21,
  invalid_function = 98,
  invalid_device = 101,
  invalid_handle = 400,
  illegal_address = 700,
  out_of_resources = 701,
  assertion = 710,
  misaligned_address = 716,
  launch_failure = 719,
};

struct Request {
  Call call = Call::synchronise;
  std::uint32_t payload_bytes = 0;
  std::array<std::uint64_t, 8> arguments{};
  std::array<std::uint64_t, 12> trace{};  ///< Return addresses, up to the first zero.
};

struct Reply {
  Status status = Status::success;
  std::uint32_t payload_bytes = 0;
  std::array<std::uint64_t, 5> results{};
  std::uint64_t output_bytes = 0;  ///< Printed by kernels and not yet taken.
};

}  // namespace gpulab::sim::protocol
