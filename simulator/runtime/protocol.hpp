// The messages between a program's runtime library and the server. Each request gets one reply.
// Bulk data goes through a staging area at the start of a file that both processes map.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace gpulab::sim::protocol {

inline constexpr int socket_descriptor = 200;
inline constexpr int memory_descriptor = 201;
inline constexpr std::size_t staging_bytes = std::size_t{1} << 20;

/// In each comment: the arguments [and the payload] -> the results [and the reply's payload].
enum class Call : std::uint32_t {
  extend_payload,     // [more of the next request's payload]
  load_module,        // whether it is relocatable [fat binary] -> module
  find_kernel,        // module [name] -> kernel [each parameter's offset and size, as uint32]
  describe_device,    // -> memory in all, memory free [DeviceLimits, then the name]
  take_output,        // -> [what kernels have printed]
  take_guards,        // -> [every Guard]
  reset,              // whether kernels keep their attributes
  report_misuse,      // Status [what the program did]
  report_overrun,     // bytes copied, bytes in the host's buffer or unknown_size
  report_refusal,     // [what the program needs]
  report_host_fault,  // address -> whether the program can go on

  // These fail once a kernel has crashed.
  check_device,        //
  find_variable,       // module, whether it is managed [name] -> address, size, offset in the file
  describe_kernel,     // kernel -> registers, shared, local, constant, most threads, most dynamic
  allow_shared,        // kernel, bytes
  set_limits,          // bytes of a thread's stack, bytes of the heap
  occupancy,           // kernel, threads, dynamic shared -> blocks for each multiprocessor
  launch,              // kernel, grid xyz, block xyz, dynamic shared, cooperative [parameters]
  allocate,            // Memory, bytes -> address, offset in the shared file
  free,                // address, Memory, whether it is asynchronous
  register_host,       // bytes, whether they are unregistered
  describe_pointer,    // address -> Memory, the allocation's address and size
  copy,                // to, pitch, from, pitch, width, height, Direction, flags -> HostPart
  copy_part,           // [the next part] -> [the next part]
  set,                 // address, pitch, value, width, height, flags
  synchronise,         //
  create_stream,       // whether it is non-blocking, priority -> stream
  destroy_stream,      //
  describe_stream,     // -> whether it is non-blocking, priority
  enter_stream,        // whether the host waits for the stream
  create_event,        // whether it keeps time -> event
  destroy_event,       // event
  record_event,        // event
  await_event,         // event
  synchronise_event,   // event
  time_between_events  // event, event -> modelled microseconds, as a double's bits
};

/// `mirror`: pinned memory that stands in for registered memory while a kernel runs.
enum class Memory : std::uint32_t { none, device, managed, pinned, mirror };

/// What is left of a copy for the program to do.
enum class HostPart : std::uint32_t { nothing, send, receive, everything };

// Flags of copies and memsets.
inline constexpr std::uint64_t asynchronous = 1;
inline constexpr std::uint64_t host_is_registered = 2;

inline constexpr std::uint64_t unknown_size = ~std::uint64_t{0};

inline constexpr std::uint64_t legacy_stream = 0;
/// With a thread's number added, that thread's own default stream.
inline constexpr std::uint64_t per_thread_streams = std::uint64_t{1} << 62;

// These two have the values of cudaMemcpyKind and cudaError_t.
enum class Direction : std::uint32_t { within_host, to_device, to_host, within_device, inferred };
enum class Status : std::uint32_t {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_configuration = 9,
  invalid_pitch = 12,
  device_unavailable = 46,
  invalid_direction = 21,
  invalid_handle = 400,
  illegal_address = 700,
  out_of_resources = 701,
  assertion = 710,
  misaligned_address = 716,
  launch_failure = 719,
  cooperative_launch_too_large = 720,
};

/// Pages that host code must not use until it has waited for the device.
struct Guard {
  std::uint64_t allows_reading = 0;
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;

  auto operator<=>(const Guard&) const = default;
};

/// Rows `width` bytes long cross the staging area with no gaps. For the `size` such bytes after the
/// first `done`, calls `move(row, column, position in this part, length)` for each run in one row.
template <class Move>
void for_each_run(std::uint64_t width, std::uint64_t done, std::uint64_t size, Move move) {
  for (std::uint64_t position = 0; position < size;) {
    const std::uint64_t column = (done + position) % width;
    const std::uint64_t length = std::min(width - column, size - position);
    move((done + position) / width, column, position, length);
    position += length;
  }
}

using Arguments = std::array<std::uint64_t, 9>;

struct Request {
  Call call = Call::synchronise;
  std::uint32_t payload_bytes = 0;
  std::uint64_t stream = legacy_stream;
  Arguments arguments{};
  /// Return addresses, up to the first zero. Thrust calls from some thirty frames deep.
  std::array<std::uint64_t, 48> trace{};
};

struct Reply {
  Status status = Status::success;
  std::uint32_t payload_bytes = 0;
  std::array<std::uint64_t, 6> results{};
  std::uint64_t output_bytes = 0;  ///< Printed by kernels, and due to be taken.
  std::uint64_t guards_changed = 0;
};

}  // namespace gpulab::sim::protocol
