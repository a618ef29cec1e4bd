#include "simulator/runtime/exchange.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "simulator/checks/reports.hpp"
#include "simulator/ptx/builder.hpp"

namespace gpulab::sim {
namespace {

using protocol::Call;
using protocol::Status;

std::string printable(std::string_view text) {
  std::string line(text.substr(0, 200));
  std::ranges::replace_if(
      line, [](char c) { return c < ' ' || c > '~'; }, '?');
  return line;
}

void serve_describe_device(Exchange& call) {
  const Device::Core& device = call.session.device;
  call.reply.results = {device.memory.limit(), device.memory.available()};
  call.send(&device.spec.limits, sizeof device.spec.limits);
  call.send(device.spec.product.c_str(), device.spec.product.size() + 1);
}

void serve_take_output(Exchange& call) {
  std::string& output = call.session.output;
  const std::size_t size = std::min(output.size(), protocol::staging_bytes);
  call.send(output.data(), size);
  output.erase(0, size);
}

bool needs_working_device(Call which) {
  return which >= Call::launch && which <= Call::synchronise;
}

void dispatch(Exchange& call, Call which) {
  switch (which) {
    case Call::load_module:
      return serve_load_module(call);
    case Call::find_kernel:
      return serve_find_kernel(call);
    case Call::find_variable:
      return serve_find_variable(call);
    case Call::describe_device:
      return serve_describe_device(call);
    case Call::describe_kernel:
      return serve_describe_kernel(call);
    case Call::allow_shared:
      return serve_allow_shared(call);
    case Call::occupancy:
      return serve_occupancy(call);
    case Call::launch:
      return serve_launch(call);
    case Call::allocate:
      return serve_allocate(call);
    case Call::free:
      return serve_free(call);
    case Call::copy:
      return serve_copy(call);
    case Call::set:
      return serve_set(call);
    case Call::synchronise:
      call.reply.results[0] = std::bit_cast<std::uint64_t>(call.session.device.clock_us());
      return;
    case Call::take_output:
      return serve_take_output(call);
    case Call::reset:
      call.session.sticky = Status::success;
      return;
    case Call::report_misuse:
      return call.fail(static_cast<Status>(call.arguments[0]), printable(call.payload));
    case Call::report_refusal:
      return call.refuse(printable(call.payload));
    case Call::report_host_fault:
      return serve_host_fault(call);
    default:
      call.reply.status = Status::invalid_value;
  }
}

}  // namespace

void Exchange::send(const void* bytes, std::size_t size) {
  size = std::min(size, protocol::staging_bytes - reply.payload_bytes);
  std::memcpy(session.file.staging() + reply.payload_bytes, bytes, size);
  reply.payload_bytes += size;
}

Finding Exchange::finding(std::string_view kind, std::string message) {
  Finding made;
  made.kind = kind;
  made.message = std::move(message);
  session.program.host().add_location(made, trace, {});
  return made;
}

void Exchange::fail(Status status, Finding cause) {
  reply.status = status;
  session.device.report(std::move(cause));
}

void Exchange::fail(Status status, std::string message, std::string help) {
  Finding cause = finding("api-error", std::move(message));
  if (!help.empty()) cause.help.push_back(std::move(help));
  fail(status, std::move(cause));
}

void Exchange::refuse(const std::string& what) {
  Finding cause = refusal(what);
  session.program.host().add_location(cause, trace, "needs it");
  session.device.report(std::move(cause));
  session.is_stopped = true;
}

void answer(Exchange& call, Call which) {
  try {
    if (needs_working_device(which)) call.reply.status = call.session.sticky;
    if (call.reply.status == Status::success) dispatch(call, which);
  } catch (const Refusal& refused) {
    call.refuse(refused.what());
  } catch (const std::bad_alloc&) {
    call.refuse("a program that needs more memory than this machine has");
  }
  call.reply.output_bytes = call.session.output.size();
}

}  // namespace gpulab::sim
