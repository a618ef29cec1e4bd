#include "autograder/backend/program.hpp"

#include <poll.h>

#include <algorithm>
#include <array>

namespace gpulab {
namespace {

using Clock = std::chrono::steady_clock;
using State = sim::RuntimeServer::State;

constexpr std::chrono::milliseconds inspection_interval(20);
/// Output that no limit watches keeps only its end.
constexpr std::size_t longest_kept_output = std::size_t{4} << 20;

}  // namespace

Program::Program(Command command, sim::Device* device, sim::ProgramInfo info, bool capture_output) {
  Channel output;
  if (capture_output) {
    output = output_pipe();
    command.descriptors.emplace_back(output.theirs.get(), 1);
    command.descriptors.emplace_back(output.theirs.get(), 2);
    pipe_ = std::move(output.ours);
  }
  if (device != nullptr) {
    server_ = std::make_unique<sim::RuntimeServer>(*device, std::move(info));
    for (const sim::InheritedDescriptor& inherited : server_->inherited_descriptors()) {
      command.descriptors.emplace_back(inherited.here, inherited.in_program);
    }
  }
  process_.emplace(command);
  if (server_) server_->program_started();
  serving_ = server_ != nullptr;
}

Program::Event Program::wait(int watched, const std::optional<Limits>& limits) {
  const double cpu_at_start = process_->cpu_seconds();
  Clock::duration waited{};
  Clock::time_point next_inspection = Clock::now();
  bool leaving = false;

  for (;;) {
    std::array<pollfd, 3> ready = {{{serving_ ? server_->descriptor() : -1, POLLIN, 0},
                                    {pipe_.get(), POLLIN, 0},
                                    {watched, POLLIN, 0}}};
    const auto& [call, output, message] = ready;
    const Clock::time_point before = Clock::now();
    poll(ready.data(), ready.size(), leaving ? 1 : inspection_interval.count());
    const Clock::time_point now = Clock::now();
    // Anything longer was gpulab itself being held up, as by Ctrl-Z.
    waited += std::min<Clock::duration>(now - before, inspection_interval);

    if (output.revents != 0 || message.revents != 0) drain(pipe_, output_);
    if (limits && output_.size() > limits->output_bytes) return end_with(Event::too_much_output);
    if (output_.size() > longest_kept_output) output_.erase(0, output_.size() / 2);

    // Calls come first: the program may have sent one that needs no answer before its message.
    if (call.revents != 0) {
      const State state = server_->serve();
      if (state == State::stopped) return end_with(Event::stopped);
      serving_ = state == State::open;
      leaving = !serving_;
    } else if ((message.revents & POLLHUP) != 0) {
      watched = -1;
      leaving = true;
    } else if (message.revents != 0) {
      return Event::message;
    } else if (process_->exit_status()) {
      // What it sent as it died, such as the cause, may have come since the poll.
      pollfd last_call = call;
      if (poll(&last_call, 1, 0) <= 0) return end_with(Event::exited);
    }

    if (!limits || now < next_inspection) continue;
    next_inspection = now + inspection_interval;
    if (process_->cpu_seconds() - cpu_at_start > limits->cpu_seconds) {
      return end_with(Event::too_much_cpu);
    }
    if (std::chrono::duration<double>(waited).count() > limits->wall_seconds) {
      return end_with(Event::too_much_waiting);
    }
  }
}

Program::Event Program::end_with(Event event) {
  process_->kill();
  drain(pipe_, output_);
  serving_ = false;
  return event;
}

}  // namespace gpulab
