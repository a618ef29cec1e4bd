// A kernel runs to its end when it is launched, so one that polls for the host or for another
// stream never sees its signal. What the program does next tells that from a true deadlock.
#include <algorithm>
#include <utility>

#include "simulator/checks/reports.hpp"
#include "simulator/runtime/exchange.hpp"

namespace gpulab::sim {
namespace {

using protocol::Call;

void end_with(Session& session, Finding finding) {
  session.device.report(std::move(finding));
  session.stuck.reset();
  session.is_stopped = true;
}

void refuse_wait_for(Session& session, const std::string& partner) {
  Finding finding = refusal("a kernel that waits for " + partner);
  finding.locations = session.stuck->hang.locations;
  finding.notes.emplace_back("here a kernel runs to its end before the program goes on");
  end_with(session, std::move(finding));
}

}  // namespace

bool may_await_signal(const Exchange& call, const LaunchResult& result) {
  const Session& session = call.session;
  return (!session.host_visible.empty() || session.order.may_overlap(*call.stream)) &&
         std::ranges::count(result.stuck, StuckThreads::State::polling, &StuckThreads::state) != 0;
}

bool hold_back_work(Exchange& call, Call which) {
  if (which != Call::launch && which != Call::copy && which != Call::set) return false;
  Session& session = call.session;
  session.order.enter(*call.stream);
  if (!has_passed(call.stream->clock, session.stuck->moment)) {
    refuse_wait_for(session, "work in another stream");
  } else if (which == Call::copy && (call.arguments[7] & protocol::asynchronous) == 0) {
    call.wait_for(call.stream->clock);
  }
  return true;
}

void judge_stuck_kernel(Session& session, bool host_waits) {
  // What the host writes to registered memory does not show here.
  const bool may_signal = (!host_waits && !session.host_visible.empty()) ||
                          !session.check.unguarded.empty() ||
                          session.host_visible.fingerprint() != session.stuck->host_memory;
  if (may_signal) {
    refuse_wait_for(session, "the host");
  } else {
    end_with(session, session.stuck->hang);
  }
}

}  // namespace gpulab::sim
