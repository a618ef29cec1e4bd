// Allocating, copying and filling. Work in a stream is done at once, which is one valid order.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "simulator/ptx/address_layout.hpp"
#include "simulator/runtime/client/channel.hpp"

using namespace gpulab::sim;          // NOLINT(google-build-using-namespace)
using namespace gpulab::sim::client;  // NOLINT(google-build-using-namespace)

namespace {

bool is_simulated(const void* pointer) {
  return bits_of(pointer) >= layout::global_begin && bits_of(pointer) < layout::global_end;
}

cudaError_t allocate(void** pointer, protocol::Memory memory, size_t bytes, const char* function) {
  if (pointer == nullptr) return null_argument(function);
  const Reply reply =
      exchange(request(Call::allocate, {static_cast<std::uint64_t>(memory), bytes}));
  *pointer = pointer_to(reply.results[0]);
  if (*pointer != nullptr && memory != protocol::Memory::device &&
      mmap(*pointer, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
           protocol::memory_descriptor, static_cast<off_t>(reply.results[1])) == MAP_FAILED) {
    refuse("managed and pinned memory on this machine, whose address space is too small");
  }
  return outcome(reply);
}

cudaError_t release(void* pointer, bool is_pinned) {
  const Reply reply = exchange(request(Call::free, {bits_of(pointer), is_pinned ? 1U : 0U}));
  if (reply.results[0] != 0) munmap(pointer, reply.results[0]);
  return outcome(reply);
}

char* symbol_byte(const Reply& variable, size_t offset) {
  return static_cast<char*>(pointer_to(variable.results[0] + offset));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return allocate(pointer, protocol::Memory::device, bytes, __func__);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t /*stream*/) {
  return allocate(pointer, protocol::Memory::device, bytes, __func__);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned /*flags*/) {
  return allocate(pointer, protocol::Memory::managed, bytes, __func__);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return allocate(pointer, protocol::Memory::pinned, bytes, __func__);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return allocate(pointer, protocol::Memory::pinned, bytes, __func__);
}

cudaError_t cudaFree(void* pointer) { return release(pointer, false); }

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t /*stream*/) {
  return release(pointer, false);
}

cudaError_t cudaFreeHost(void* pointer) { return release(pointer, true); }

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  Request copy =
      request(Call::copy, {bits_of(to), bits_of(from), bytes, static_cast<std::uint64_t>(kind)});
  size_t done = 0;
  do {
    const size_t part = std::min(bytes - done, protocol::staging_bytes);
    const bool sends = is_simulated(to) && !is_simulated(from) && from != nullptr;
    const bool receives = !is_simulated(to) && to != nullptr;
    copy.arguments[4] = done;
    const Reply reply =
        exchange(copy, sends ? std::string_view(static_cast<const char*>(from) + done, part) : "",
                 receives ? static_cast<char*>(to) + done : nullptr);
    if (reply.status != protocol::Status::success) return outcome(reply);
    done += part;
  } while (done < bytes);
  if (bytes > 0 && !is_simulated(to) && !is_simulated(from)) std::memmove(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t /*stream*/) {
  return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemset(void* pointer, int value, size_t bytes) {
  return outcome(
      exchange(request(Call::set, {bits_of(pointer), static_cast<std::uint64_t>(value), bytes})));
}

cudaError_t cudaMemsetAsync(void* pointer, int value, size_t bytes, cudaStream_t /*stream*/) {
  return cudaMemset(pointer, value, bytes);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  if (pointer == nullptr) return null_argument(__func__);
  const Reply variable = find_variable(symbol);
  *pointer = symbol_byte(variable, 0);
  return outcome(variable);
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  if (bytes == nullptr) return null_argument(__func__);
  const Reply variable = find_variable(symbol);
  *bytes = variable.results[1];
  return outcome(variable);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  const Reply variable = find_variable(symbol);
  if (variable.status != protocol::Status::success) return outcome(variable);
  return cudaMemcpy(symbol_byte(variable, offset), from, bytes, kind);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  const Reply variable = find_variable(symbol);
  if (variable.status != protocol::Status::success) return outcome(variable);
  return cudaMemcpy(to, symbol_byte(variable, offset), bytes, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t /*stream*/) {
  return cudaMemcpyToSymbol(symbol, from, bytes, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t /*stream*/) {
  return cudaMemcpyFromSymbol(to, symbol, bytes, offset, kind);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
