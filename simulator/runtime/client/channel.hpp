// The program's end of the connection to the simulator. Everything in this folder is linked into
// the user's program in place of NVIDIA's runtime library.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <string_view>

#include "simulator/runtime/protocol.hpp"

namespace gpulab::sim::client {

using protocol::Call;
using protocol::Reply;
using protocol::Request;

inline std::uint64_t bits_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

inline void* pointer_to(std::uint64_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// A request that knows the program's line.
Request request(Call call, const std::array<std::uint64_t, 8>& arguments = {});

/// The reply's payload goes to `received`, if it is given.
Reply exchange(Request request, std::string_view payload = {}, void* received = nullptr);

/// Returns the reply's status, and remembers a failure for cudaGetLastError.
cudaError_t outcome(const Reply& reply);
cudaError_t& last_error();

/// Fails a call that the program got wrong, and has the simulator report it.
cudaError_t misuse(protocol::Status status, std::string_view what);
cudaError_t null_argument(std::string_view function);
[[noreturn]] void refuse(std::string_view what);

/// Ends the program with a message.
[[noreturn]] void give_up(const char* why);

/// Where a `__device__` or `__constant__` variable is: its address and size are the results.
Reply find_variable(const void* symbol);

}  // namespace gpulab::sim::client
