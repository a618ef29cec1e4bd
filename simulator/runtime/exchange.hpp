// One request while it is being answered.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "simulator/device_core.hpp"
#include "simulator/runtime/host_visible.hpp"
#include "simulator/runtime/program.hpp"
#include "simulator/runtime/protocol.hpp"
#include "simulator/runtime/shared_file.hpp"
#include "simulator/runtime/staging_meter.hpp"
#include "simulator/runtime/stream_check.hpp"

namespace gpulab::sim {

/// Rows of bytes, evenly spaced. A plain copy has one.
struct Rows {
  DeviceAddress first = 0;
  std::uint64_t pitch = 0;
  std::uint64_t width = 0;
  std::uint64_t height = 0;

  /// From the first byte to past the last; the largest number if that overflows.
  [[nodiscard]] std::uint64_t span() const;
  [[nodiscard]] DeviceAddress at(std::uint64_t row, std::uint64_t column) const {
    return first + row * pitch + column;
  }
};

/// A copy that is under way. One to or from ordinary host memory takes a request for each part.
struct Copy {
  Rows to;
  Rows from;
  bool host_waits = false;
  std::uint64_t done = 0;
  bool changed_memory = false;
  Job job = {};
};

/// A kernel that could not finish, and may be waiting for the host or for another stream.
struct StuckKernel {
  Finding hang;
  Moment moment;
  std::size_t host_memory = 0;  ///< Its fingerprint when the kernel was stopped.
};

/// What the server keeps about a program between its calls.
struct Session {
  Session(Device::Core& on, ProgramInfo info)
      : device(on), program(on, std::move(info)), check(on, program.host()) {}

  Device::Core& device;
  Program program;
  SharedFile file;
  StreamOrder order;
  StreamCheck check;
  StagingMeter staging{device};
  std::set<DeviceAddress> allocations;  ///< The live ones that the program made.
  std::uint64_t pinned_bytes = 0;       ///< Of those that are from cudaMallocHost.
  std::uint64_t device_bytes = 0;       ///< Of the others.
  std::size_t registered_buffers = 0;
  Clock downloads;  ///< Each stream's latest copy to the host, since the host last waited for all.
  HostVisibleMemory host_visible{device.memory};
  std::optional<StuckKernel> stuck;
  std::optional<Copy> copy;
  DeviceAddress grid_workspace = 0;
  std::uint64_t rehearsed_instructions = 0;
  std::string output;  ///< Printed by kernels, and not yet taken.
  /// After a kernel crashes, every call that uses the device fails with this, as on a GPU.
  protocol::Status sticky = protocol::Status::success;
  bool is_stopped = false;
};

/// Nothing in a request is trusted: it comes from the program's process.
class Exchange {
 public:
  Exchange(Session& of, const protocol::Request& request, std::string_view data);

  void send(const void* bytes, std::size_t size);
  /// A finding at the line of the call.
  Finding finding(std::string_view kind, std::string message);
  /// Fails the call, and reports that whether or not the program checks.
  void fail(protocol::Status status, Finding cause);
  void fail(protocol::Status status, std::string message, std::string help = {});
  void warn(std::string message, std::string help);
  void refuse(const std::string& what);

  /// Whether this call's use of an allocation could be part of a race.
  [[nodiscard]] bool watches(const Allocation* allocation) const;
  /// Puts the call's work, which is done already, into its stream.
  void enter_work(std::string name, Touches touches, const Job& job, DataFlow flow = {},
                  bool has_fence = false);
  void wait_for(const Clock& clock);
  void wait_for_device();

  Session& session;
  protocol::Arguments arguments;
  Stream* stream;  ///< Null if the request names no stream; `answer` then fails it.
  std::string_view payload;
  CallTrace trace;
  protocol::Reply reply;
  bool output_is_due = false;
};

// memory_calls.cpp
void serve_allocate(Exchange& call);
void serve_free(Exchange& call);
void serve_register(Exchange& call);
void serve_describe_pointer(Exchange& call);
void serve_reset(Exchange& call);
void serve_host_fault(Exchange& call);

// copy_calls.cpp
void serve_copy(Exchange& call);
void serve_copy_part(Exchange& call);
void serve_set(Exchange& call);
void serve_overrun(Exchange& call);

// kernel_calls.cpp
void serve_load_module(Exchange& call);
void serve_find_kernel(Exchange& call);
void serve_find_variable(Exchange& call);
void serve_describe_kernel(Exchange& call);
void serve_allow_shared(Exchange& call);
void serve_set_limits(Exchange& call);
void serve_occupancy(Exchange& call);
void serve_launch(Exchange& call);

// stuck_kernel.cpp
bool may_await_signal(const Exchange& call, const LaunchResult& result);
/// Answers a launch, copy or memset without doing it. False for any other request.
bool hold_back_work(Exchange& call, protocol::Call which);
/// Stops the program, with a hang or a refusal. Unless `host_waits` for the kernel, it is silent.
void judge_stuck_kernel(Session& session, bool host_waits);

// stream_calls.cpp
void serve_create_stream(Exchange& call);
void serve_destroy_stream(Exchange& call);
void serve_describe_stream(Exchange& call);
void serve_enter_stream(Exchange& call);
void serve_create_event(Exchange& call);
void serve_destroy_event(Exchange& call);
void serve_record_event(Exchange& call);
void serve_await_event(Exchange& call);
void serve_synchronise_event(Exchange& call);
void serve_time_between_events(Exchange& call);

/// Answers any request but `extend_payload`.
void answer(Exchange& call, protocol::Call which);

}  // namespace gpulab::sim
