// One request while it is being answered.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "simulator/device_core.hpp"
#include "simulator/runtime/program.hpp"
#include "simulator/runtime/protocol.hpp"
#include "simulator/runtime/shared_file.hpp"

namespace gpulab::sim {

/// What the server keeps about a program between its calls.
struct Session {
  Session(Device::Core& on, ProgramInfo info) : device(on), program(on, std::move(info)) {}

  Device::Core& device;
  Program program;
  SharedFile file;
  std::string output;  ///< Printed by kernels, and not yet taken.
  /// After a kernel crashes, every call fails with this, as on a GPU.
  protocol::Status sticky = protocol::Status::success;
  bool is_stopped = false;
};

/// Nothing in a request is trusted: it comes from the program's process.
class Exchange {
 public:
  Exchange(Session& of, const protocol::Request& request, std::string_view data)
      : session(of), arguments(request.arguments), payload(data) {
    for (const std::uint64_t address : request.trace) {
      if (address == 0) break;
      trace.push_back(address);
    }
  }

  void send(const void* bytes, std::size_t size);
  /// A finding at the line of the call.
  Finding finding(std::string_view kind, std::string message);
  /// Fails the call, and reports that whether or not the program checks.
  void fail(protocol::Status status, Finding cause);
  void fail(protocol::Status status, std::string message, std::string help = {});
  void refuse(const std::string& what);

  Session& session;
  std::array<std::uint64_t, 8> arguments;
  std::string_view payload;
  CallTrace trace;
  protocol::Reply reply;
};

// memory_calls.cpp
void serve_allocate(Exchange& call);
void serve_free(Exchange& call);
void serve_copy(Exchange& call);
void serve_set(Exchange& call);
void serve_host_fault(Exchange& call);

// kernel_calls.cpp
void serve_load_module(Exchange& call);
void serve_find_kernel(Exchange& call);
void serve_find_variable(Exchange& call);
void serve_describe_kernel(Exchange& call);
void serve_allow_shared(Exchange& call);
void serve_occupancy(Exchange& call);
void serve_launch(Exchange& call);

/// Answers any request but `extend_payload`.
void answer(Exchange& call, protocol::Call which);

}  // namespace gpulab::sim
