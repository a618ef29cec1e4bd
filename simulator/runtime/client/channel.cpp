#include "simulator/runtime/client/channel.hpp"

#include <execinfo.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <string>

#include "simulator/ptx/address_layout.hpp"

namespace gpulab::sim::client {
namespace {

Reply send_and_wait(const Request& request) {
  Reply reply;
  ssize_t done = 0;
  do {
    done = send(protocol::socket_descriptor, &request, sizeof request, MSG_NOSIGNAL);
  } while (done < 0 && errno == EINTR);
  do {
    done = recv(protocol::socket_descriptor, &reply, sizeof reply, 0);
  } while (done < 0 && errno == EINTR);
  if (done != sizeof reply) give_up("the simulator has gone");
  return reply;
}

/// Lets the simulator explain a host access to device memory. The program then dies as it would.
void on_fault(int signal, siginfo_t* fault, void* /*context*/) {
  const std::uint64_t address = bits_of(fault->si_addr);
  if (address >= layout::global_begin && address < layout::global_end) {
    Request report = request(Call::report_host_fault, {address});
    // One frame holds the faulting instruction itself, not the address after a call.
    for (std::uint64_t& frame : report.trace) frame += frame != 0 ? 1 : 0;
    send_and_wait(report);
  }
  static_cast<void>(raise(signal));
}

char* connect() {
  void* staging = mmap(nullptr, protocol::staging_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                       protocol::memory_descriptor, 0);
  if (staging == MAP_FAILED) give_up("this program is built for the simulator: use `gpulab run`");
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);
  return static_cast<char*>(staging);
}

}  // namespace

Request request(Call call, const std::array<std::uint64_t, 8>& arguments) {
  Request made{call, 0, arguments, {}};
  std::array<void*, std::tuple_size_v<decltype(made.trace)>> frames{};
  backtrace(frames.data(), static_cast<int>(frames.size()));
  std::ranges::transform(frames, made.trace.begin(), bits_of);
  return made;
}

Reply exchange(Request request, std::string_view payload, void* received) {
  static char* const staging = connect();
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  // If the simulator stops the program at this launch, what it has printed must not be lost.
  if (request.call == Call::launch || request.call == Call::report_refusal) {
    static_cast<void>(std::fflush(stdout));
  }
  while (payload.size() > protocol::staging_bytes) {
    payload.remove_prefix(payload.copy(staging, protocol::staging_bytes));
    send_and_wait({Call::extend_payload, protocol::staging_bytes});
  }
  request.payload_bytes = payload.copy(staging, payload.size());
  const Reply reply = send_and_wait(request);
  if (received != nullptr) std::memcpy(received, staging, reply.payload_bytes);

  // As on a GPU, what kernels print appears at the next call that waits for them.
  const bool waits = request.call >= Call::launch && request.call <= Call::reset;
  const bool is_due = request.call != Call::launch || reply.output_bytes > protocol::staging_bytes;
  for (std::uint64_t left = waits && is_due ? reply.output_bytes : 0; left > 0;) {
    const Reply printed = send_and_wait({Call::take_output});
    static_cast<void>(std::fwrite(staging, 1, printed.payload_bytes, stdout));
    left = printed.output_bytes;
  }
  return reply;
}

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t outcome(const Reply& reply) {
  const auto status = static_cast<cudaError_t>(reply.status);
  if (status != cudaSuccess) last_error() = status;
  return status;
}

cudaError_t misuse(protocol::Status status, std::string_view what) {
  return outcome(
      exchange(request(Call::report_misuse, {static_cast<std::uint64_t>(status)}), what));
}

cudaError_t null_argument(std::string_view function) {
  return misuse(protocol::Status::invalid_value,
                std::string(function) + " is given a null pointer");
}

void refuse(std::string_view what) {
  exchange(request(Call::report_refusal), what);
  give_up("the simulator did not stop the program");
}

void give_up(const char* why) {
  static_cast<void>(std::fprintf(stderr, "gpulab runtime: %s\n", why));
  _exit(2);
}

}  // namespace gpulab::sim::client
