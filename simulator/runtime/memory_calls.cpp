// The runtime calls that allocate, free, copy and fill memory.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "simulator/checks/reports.hpp"
#include "simulator/profile/time_model.hpp"
#include "simulator/runtime/exchange.hpp"

namespace gpulab::sim {
namespace {

using protocol::Direction;
using protocol::Status;
using Kind = Allocation::Kind;

bool is_device_memory(const Allocation* allocation) {
  return allocation != nullptr && allocation->kind != Kind::pinned;
}

bool is_host_memory(const Allocation* allocation) {
  return allocation == nullptr || allocation->kind == Kind::pinned ||
         allocation->kind == Kind::managed;
}

std::string name_of(Exchange& call, const Allocation& allocation) {
  return call.session.program.host().quoted_name(allocation);
}

/// Fails the call, and returns false, unless the bytes are all inside the allocation.
bool check_range(Exchange& call, std::string_view what, const Allocation& allocation,
                 DeviceAddress first, std::uint64_t bytes) {
  if (allocation.holds(first, bytes)) return true;
  HostLines& host = call.session.program.host();
  Finding finding;
  if (allocation.is_live()) {
    const auto offset = static_cast<std::int64_t>(first - allocation.address);
    finding = call.finding(
        "out-of-bounds",
        fmt::format("{} of {}{} does not fit {}, which has {}", what, counted(bytes, "byte"),
                    offset == 0 ? "" : fmt::format(" from byte {}", offset),
                    name_of(call, allocation), counted(allocation.size, "byte")));
    host.add_location(finding, allocation.made_at, "allocates it");
    finding.help.emplace_back("sizes are in bytes: the number of elements times sizeof(element)");
  } else {
    finding = call.finding("use-after-free", fmt::format("{} uses {} after it was freed", what,
                                                         name_of(call, allocation)));
    host.add_location(finding, allocation.freed_at, "frees it");
  }
  call.fail(Status::invalid_value, std::move(finding));
  return false;
}

bool check_direction(Exchange& call, Direction direction, const Allocation* to,
                     const Allocation* from) {
  constexpr std::array names = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
  if (direction == Direction::inferred) return true;
  const auto stated = static_cast<std::size_t>(direction);
  if (stated >= names.size()) {
    call.fail(Status::invalid_direction, "a copy's last argument is no cudaMemcpyKind");
    return false;
  }
  const auto fits = [](const Allocation* allocation, bool said_device) {
    return said_device ? allocation != nullptr : is_host_memory(allocation);
  };
  if (fits(to, (stated & 1) != 0) && fits(from, (stated & 2) != 0)) return true;
  const auto side = [](const Allocation* one) { return is_device_memory(one) ? "device" : "host"; };
  call.fail(Status::invalid_value,
            fmt::format("this copy says {}, but goes from {} memory to {} memory", names[stated],
                        side(from), side(to)),
            "the destination comes first, then the source");
  return false;
}

/// Each part is counted as it moves; the first also bears the cost of starting the copy.
void count_copy(Device::Core& device, const Allocation* to, const Allocation* from,
                std::uint64_t done, std::uint64_t part) {
  const DeviceSpec& spec = device.spec;
  if (is_device_memory(to) && is_device_memory(from)) {
    device.spend(dram_time(spec, 2 * part) + (done == 0 ? operation_time(spec) : 0));
  } else if (is_device_memory(to) || is_device_memory(from)) {
    const bool to_device = is_device_memory(to);
    const bool is_pinned = to != nullptr && from != nullptr;
    device.count_transfer(
        part, to_device,
        bus_time(spec, part, to_device, is_pinned) + (done == 0 ? spec.copy_us : 0));
  }
}

}  // namespace

void serve_allocate(Exchange& call) {
  Device::Core& device = call.session.device;
  const auto memory = static_cast<protocol::Memory>(call.arguments[0]);
  const std::uint64_t bytes = call.arguments[1];
  if (bytes == 0) return;
  Allocation* allocation = nullptr;
  if (memory == protocol::Memory::device) {
    allocation = device.memory.allocate(Kind::device, bytes);
  } else if (bytes <= device.memory.available()) {
    const SharedFile::Part part = call.session.file.extend(bytes);
    const Kind kind = memory == protocol::Memory::managed ? Kind::managed : Kind::pinned;
    if (part.bytes) allocation = device.memory.allocate(kind, bytes, part.bytes);
    call.reply.results[1] = part.offset;
  }
  if (allocation == nullptr) {
    call.fail(Status::out_of_memory,
              fmt::format("there is no room for {}: the simulated device has {} MiB, {} MiB free",
                          counted(bytes, "byte"), device.memory.limit() >> 20,
                          device.memory.available() >> 20));
    return;
  }
  allocation->made_at = call.trace;
  if (allocation->kind != Kind::pinned) ++device.live_program_allocations;
  call.reply.results[0] = allocation->address;
}

void serve_free(Exchange& call) {
  Device::Core& device = call.session.device;
  const DeviceAddress address = call.arguments[0];
  const bool as_pinned = call.arguments[1] != 0;
  if (address == 0) return;
  Allocation* allocation = device.memory.near(address);
  const std::string_view function = as_pinned ? "cudaFreeHost" : "cudaFree";
  if (allocation != nullptr && !allocation->is_live()) {
    Finding finding = call.finding("use-after-free",
                                   fmt::format("{} is freed twice", name_of(call, *allocation)));
    call.session.program.host().add_location(finding, allocation->freed_at, "frees it first");
    call.fail(Status::invalid_value, std::move(finding));
  } else if (allocation != nullptr && allocation->kind == Kind::given) {
    call.fail(Status::invalid_value, fmt::format("{} is given {}, which belongs to the caller",
                                                 function, name_of(call, *allocation)));
  } else if (allocation == nullptr || allocation->address != address ||
             allocation->kind > Kind::pinned || (allocation->kind == Kind::pinned) != as_pinned) {
    call.fail(Status::invalid_value,
              fmt::format("{} is given a pointer that {} did not return", function,
                          as_pinned ? "cudaMallocHost" : "cudaMalloc"));
  } else {
    if (allocation->kind != Kind::device) call.reply.results[0] = allocation->size;
    if (!as_pinned) --device.live_program_allocations;
    allocation->freed_at = call.trace;
    device.memory.release(*allocation);
  }
}

void serve_copy(Exchange& call) {
  Device::Core& device = call.session.device;
  const DeviceAddress target = call.arguments[0];
  const DeviceAddress source = call.arguments[1];
  const std::uint64_t bytes = call.arguments[2];
  const std::uint64_t done = call.arguments[4];
  const Allocation* to = device.memory.near(target);
  const Allocation* from = device.memory.near(source);
  if (done >= bytes) return;
  if (target == 0 || source == 0) {
    call.fail(Status::invalid_value, "a copy is given a null pointer");
    return;
  }
  if (!check_direction(call, static_cast<Direction>(call.arguments[3]), to, from) ||
      (to != nullptr && !check_range(call, "a copy", *to, target, bytes)) ||
      (from != nullptr && !check_range(call, "a copy", *from, source, bytes))) {
    return;
  }
  const std::uint64_t part = std::min<std::uint64_t>(bytes - done, protocol::staging_bytes);
  count_copy(device, to, from, done, part);
  if (to != nullptr && from != nullptr) {
    std::memmove(to->at(target + done), from->at(source + done), part);
    to->written.mark_copied(target + done - to->address, from->written,
                            source + done - from->address, part);
  } else if (to != nullptr) {
    std::memcpy(to->at(target + done), call.payload.data(), std::min(part, call.payload.size()));
    to->written.mark(target + done - to->address, part);
  } else if (from != nullptr) {
    call.send(from->at(source + done), part);
  }
}

void serve_set(Exchange& call) {
  Device::Core& device = call.session.device;
  const DeviceAddress address = call.arguments[0];
  const std::uint64_t bytes = call.arguments[2];
  if (bytes == 0) return;
  const Allocation* allocation = device.memory.near(address);
  if (allocation == nullptr) {
    call.fail(Status::invalid_value, "cudaMemset is given a pointer to no device memory");
  } else if (check_range(call, "cudaMemset", *allocation, address, bytes)) {
    std::memset(allocation->at(address), static_cast<int>(call.arguments[1] & 0xFF), bytes);
    allocation->written.mark(address - allocation->address, bytes);
    device.spend(operation_time(device.spec) + dram_time(device.spec, bytes));
  }
}

void serve_host_fault(Exchange& call) {
  const Allocation* allocation = call.session.device.memory.near(call.arguments[0]);
  if (allocation == nullptr) return;
  const std::string name = name_of(call, *allocation);
  Finding finding;
  if (!allocation->is_live()) {
    finding =
        call.finding("use-after-free", fmt::format("the host uses {} after it was freed", name));
    call.session.program.host().add_location(finding, allocation->freed_at, "frees it");
  } else if (is_host_memory(allocation)) {
    finding = call.finding("out-of-bounds", fmt::format("the host goes outside {}", name));
  } else {
    finding = call.finding("invalid-pointer",
                           fmt::format("host code uses {}, which is in device memory", name));
    finding.help.emplace_back("only kernels can follow a device pointer; the host uses cudaMemcpy");
  }
  call.session.device.report(std::move(finding));
}

}  // namespace gpulab::sim
