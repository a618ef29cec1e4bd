// Streams and events. Every call's work is done when it returns, so there is nothing to wait for.
#include <bit>
#include <map>
#include <mutex>
#include <optional>

#include "simulator/runtime/client/channel.hpp"

using namespace gpulab::sim;          // NOLINT(google-build-using-namespace)
using namespace gpulab::sim::client;  // NOLINT(google-build-using-namespace)

namespace {

struct Event {
  bool is_timed = true;
  std::optional<double> recorded_at_us;
};

struct Handles {
  std::mutex mutex;
  std::uint64_t last = 0x100;  // Above the handles that CUDA reserves.
  std::map<cudaEvent_t, Event> events;
};

Handles& handles() {
  static auto* const instance = new Handles;
  return *instance;
}

cudaError_t unknown_event() {
  return misuse(protocol::Status::invalid_handle, "this event was never created, or is destroyed");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaDeviceSynchronize() { return outcome(exchange(request(Call::synchronise))); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  if (stream == nullptr) return null_argument("cudaStreamCreate");
  const std::lock_guard lock(handles().mutex);
  *stream = static_cast<cudaStream_t>(pointer_to(++handles().last));
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }
cudaError_t cudaStreamDestroy(cudaStream_t /*stream*/) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamQuery(cudaStream_t /*stream*/) { return cudaDeviceSynchronize(); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  if (event == nullptr) return null_argument("cudaEventCreate");
  const std::lock_guard lock(handles().mutex);
  *event = static_cast<cudaEvent_t>(pointer_to(++handles().last));
  handles().events[*event].is_timed = (flags & cudaEventDisableTiming) == 0;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const std::lock_guard lock(handles().mutex);
  return handles().events.erase(event) != 0 ? cudaSuccess : unknown_event();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  const std::lock_guard lock(handles().mutex);
  if (!handles().events.contains(event)) return unknown_event();
  const Reply reply = exchange(request(Call::synchronise));
  handles().events[event].recorded_at_us = std::bit_cast<double>(reply.results[0]);
  return outcome(reply);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const std::lock_guard lock(handles().mutex);
  return handles().events.contains(event) ? cudaDeviceSynchronize() : unknown_event();
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaStreamWaitEvent(cudaStream_t /*stream*/, cudaEvent_t event, unsigned /*flags*/) {
  return cudaEventSynchronize(event);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (milliseconds == nullptr) return null_argument(__func__);
  const std::lock_guard lock(handles().mutex);
  auto& events = handles().events;
  if (!events.contains(start) || !events.contains(end)) return unknown_event();
  const Event& first = events[start];
  const Event& second = events[end];
  if (!first.is_timed || !second.is_timed || !first.recorded_at_us || !second.recorded_at_us) {
    return misuse(protocol::Status::invalid_handle,
                  "cudaEventElapsedTime needs two recorded events that keep time");
  }
  *milliseconds = static_cast<float>((*second.recorded_at_us - *first.recorded_at_us) / 1000);
  return cudaSuccess;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
