// A running program, with the simulator serving its CUDA calls where it was built for that.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "autograder/system/process.hpp"
#include "simulator/runtime/server.hpp"

namespace gpulab {

/// For one wait. Time in the simulator does not count, since kernels are judged by instructions.
struct Limits {
  double cpu_seconds;
  double wall_seconds;
  std::size_t output_bytes;
};

class Program {
 public:
  enum class Event {
    message,  ///< The watched descriptor can be read. After any other event the program is gone.
    exited,
    stopped,  ///< By the simulator: a finding says why.
    too_much_cpu,
    too_much_waiting,
    too_much_output,
  };

  /// `device` is null for a program that uses a real GPU. Output that is not captured goes to ours.
  Program(Command command, sim::Device* device, sim::ProgramInfo info, bool capture_output);

  Event wait(int watched = -1, const std::optional<Limits>& limits = std::nullopt);
  /// Ends it, if it has not ended.
  ExitStatus finish() { return process_->kill(); }
  std::string take_output() { return std::exchange(output_, {}); }

 private:
  Event end_with(Event event);

  std::unique_ptr<sim::RuntimeServer> server_;
  bool serving_ = false;
  Descriptor pipe_;
  std::string output_;
  std::optional<Process> process_;
};

}  // namespace gpulab
