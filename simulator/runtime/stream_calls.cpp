// The runtime calls for streams and events, and those that wait.
#include <bit>

#include "simulator/runtime/exchange.hpp"

namespace gpulab::sim {
namespace {

using protocol::Status;

Event* named_event(Exchange& call, int argument = 0) {
  Event* event = call.session.order.event(call.arguments[argument]);
  if (event == nullptr) {
    call.fail(Status::invalid_handle, "this event was never created, or is destroyed");
  }
  return event;
}

}  // namespace

void serve_create_stream(Exchange& call) {
  const auto priority = static_cast<int>(call.arguments[1]);
  call.reply.results[0] = call.session.order.create_stream(call.arguments[0] != 0, priority).handle;
}

void serve_destroy_stream(Exchange& call) {
  if (!call.session.order.destroy_stream(call.stream->handle)) {
    call.fail(Status::invalid_handle, "a default stream cannot be destroyed");
  }
}

void serve_describe_stream(Exchange& call) {
  call.reply.results = {call.stream->is_non_blocking ? 1U : 0U,
                        static_cast<std::uint64_t>(call.stream->priority)};
}

void serve_enter_stream(Exchange& call) {
  call.session.order.enter(*call.stream);
  if (call.arguments[0] != 0) call.wait_for(call.stream->clock);
}

void serve_create_event(Exchange& call) {
  call.reply.results[0] = call.session.order.create_event(call.arguments[0] != 0);
}

void serve_destroy_event(Exchange& call) {
  if (named_event(call) != nullptr) call.session.order.destroy_event(call.arguments[0]);
}

void serve_record_event(Exchange& call) {
  Event* event = named_event(call);
  if (event == nullptr) return;
  event->moment = call.session.order.enter(*call.stream);
  const Device::Core& device = call.session.device;
  event->recorded_at_us =
      device.timeline.earliest(call.stream->clock.time_us) + device.spec.event_us;
  call.session.order.ends_at(*call.stream, *event->recorded_at_us);
  event->clock = call.stream->clock;
}

void serve_await_event(Exchange& call) {
  if (const Event* event = named_event(call)) call.session.order.enter(*call.stream, event->clock);
}

void serve_synchronise_event(Exchange& call) {
  if (const Event* event = named_event(call)) call.wait_for(event->clock);
}

void serve_time_between_events(Exchange& call) {
  const Event* start = named_event(call, 0);
  const Event* end = start == nullptr ? nullptr : named_event(call, 1);
  if (end == nullptr) return;
  if (!start->keeps_time || !end->keeps_time || !start->recorded_at_us || !end->recorded_at_us) {
    call.fail(Status::invalid_handle,
              "cudaEventElapsedTime needs two recorded events that keep time");
    return;
  }
  for (const Event* event : {start, end}) {
    if (!call.session.order.host_has_waited_for(event->moment)) {
      call.warn("cudaEventElapsedTime fails on a GPU that has not yet reached both events",
                "call cudaEventSynchronize on the later event first");
    }
    call.wait_for(event->clock);
  }
  call.reply.results[0] =
      std::bit_cast<std::uint64_t>(*end->recorded_at_us - *start->recorded_at_us);
}

}  // namespace gpulab::sim
