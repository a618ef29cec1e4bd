#include "autograder/backend/step_program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/socket.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <stdexcept>

#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

using harness::Operation;
using judge::Memory;

constexpr Limits simulator_limits = {
    .cpu_seconds = 5, .wall_seconds = 30, .idle_seconds = 5, .output_bytes = std::size_t{1} << 20};
constexpr Caps simulator_caps = {
    .resident_bytes = std::size_t{2} << 30, .threads = 64, .file_bytes = std::size_t{1} << 20};
// A host thread that waits for a real GPU spins, and the driver maps much memory of its own.
constexpr Limits gpu_limits = {.cpu_seconds = 30,
                               .wall_seconds = 60,
                               .idle_seconds = 60,
                               .output_bytes = simulator_limits.output_bytes};
constexpr Caps gpu_caps = {.resident_bytes = std::size_t{8} << 30,
                           .threads = simulator_caps.threads,
                           .file_bytes = std::size_t{128} << 20};

std::string advice_for(const ExitStatus& status) {
  switch (status.signal) {
    case 0:
      return "a step must return to its caller; CUDA_CHECK ends the program when a call fails";
    case SIGSEGV:
    case SIGBUS:
      return "host code used a bad pointer; it cannot read or write device memory directly";
    case SIGFPE:
      return "host code divided a whole number by zero; what happens when a size is 0?";
    default:
      return "";
  }
}

/// For the simulator's tools, which read the step's line tables.
std::string confined_output(const std::vector<std::string>& words, const fs::path& executable,
                            const Confinement& confinement) {
  const ScratchFolder scratch;
  Command command = {.words = words, .folder = scratch.path(), .caps = simulator_caps};
  command.caps->cpu_seconds = static_cast<int>(simulator_limits.cpu_seconds);
  const ToolResult result =
      run_tool(confinement.confine(command, Role::tool, {executable}), std::chrono::minutes(1));
  return result.status.code == 0 ? result.output : "";
}

}  // namespace

StepProgram::StepProgram(const fs::path& executable, const Confinement& confinement,
                         const std::optional<sim::ProgramInfo>& simulation,
                         const sim::DeviceOptions& device_options)
    : tools_(executable, [=](const std::vector<std::string>& words) {
        return confined_output(words, executable, confinement);
      }) {
  if (simulation) device_ = std::make_unique<sim::Device>(device_options);
  Channel control = socket_pair(SOCK_SEQPACKET);
  const Descriptor nothing = open_file("/dev/null", O_RDONLY);
  const Command command = {.words = {executable},
                           .folder = folder_.path(),
                           .environment = {"CUDA_LAUNCH_BLOCKING"},
                           .descriptors = {{nothing.get(), 0},
                                           {control.theirs.get(), harness::control_descriptor},
                                           {arena_.descriptor(), harness::arena_descriptor}},
                           .caps = device_ ? simulator_caps : gpu_caps};
  program_.emplace(
      confinement.confine(command, device_ ? Role::simulated_step : Role::gpu_step, {executable}),
      device_.get(), simulation.value_or(sim::ProgramInfo{}), true);
  control_ = std::move(control.ours);
}

StepProgram::~StepProgram() {
  if (turn_folder_.empty()) return;
  try {
    const Descriptor turn = take_turn(turn_folder_, Turn::shared);
    program_.reset();
  } catch (const std::exception&) {
    // The folder is gone, and with it anyone to wait for.
  }
}

harness::Reply StepProgram::request(const harness::Request& request) {
  if (request.operation == Operation::call || request.operation == Operation::timed_call) {
    for (PlacedArray& array : arrays_) array.copy_is_current = !is_on_gpu(array);
  }
  if (turn_folder_.empty()) return exchange(request);
  const bool timed =
      request.operation == Operation::timed_call || request.operation == Operation::time_copies;
  const Descriptor turn = take_turn(turn_folder_, timed ? Turn::alone : Turn::shared);
  return exchange(request);
}

harness::Reply StepProgram::exchange(const harness::Request& request) {
  const auto start = std::chrono::steady_clock::now();
  send(control_.get(), &request, sizeof request, MSG_NOSIGNAL | MSG_DONTWAIT);
  const Program::Event event =
      program_->wait(control_.get(), device_ ? simulator_limits : gpu_limits);
  last_wait_us_ =
      std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  if (event != Program::Event::message) throw_ended(event);
  harness::Reply reply;
  if (recv(control_.get(), &reply, sizeof reply, MSG_DONTWAIT) != sizeof reply) {
    program_->finish();
    throw ProgramEnded{"the program wrote to the grader's own channel", ""};
  }
  has_replied_ = true;
  return reply;
}

void StepProgram::throw_ended(Program::Event event) {
  const Limits& limits = device_ ? simulator_limits : gpu_limits;
  switch (event) {
    case Program::Event::too_much_cpu:
      throw ProgramEnded{fmt::format("{} was still running after {:g} s",
                                     device_ ? "host code" : "the step", limits.cpu_seconds),
                         "look for an endless loop"};
    case Program::Event::too_much_waiting:
      throw ProgramEnded{
          fmt::format("host code was still waiting after {:g} s", limits.wall_seconds), ""};
    case Program::Event::too_much_idling:
      throw ProgramEnded{
          fmt::format("host code was still waiting after {:g} s", limits.idle_seconds), ""};
    case Program::Event::too_much_simulator_time:
      throw ProgramEnded{fmt::format("its CUDA calls kept the simulator busy for more than {:g} s",
                                     limits.simulator_seconds),
                         "look for an endless loop of copies or launches"};
    case Program::Event::too_much_simulator_memory:
      throw ProgramEnded{fmt::format("its CUDA calls made the simulator take more than {} GiB",
                                     limits.grader_bytes >> 30),
                         "look for a huge allocation, or an endless loop of launches"};
    case Program::Event::too_much_output:
      throw ProgramEnded{
          fmt::format("the program printed more than {} MiB", limits.output_bytes >> 20),
          "every thread runs a kernel's printf: remove it, or print from one thread only"};
    case Program::Event::stopped:
      throw ProgramEnded{"the simulator stopped the program", ""};
    default:
      throw_exited();
  }
}

void StepProgram::throw_exited() {
  const ExitStatus status = program_->finish();
  const Caps& caps = device_ ? simulator_caps : gpu_caps;
  if (status.excess == Excess::memory) {
    throw ProgramEnded{
        fmt::format("host code took more than {} GiB of memory", caps.resident_bytes >> 30), ""};
  }
  if (status.excess == Excess::threads) {
    throw ProgramEnded{fmt::format("host code started more than {} threads", caps.threads), ""};
  }
  // Services such as earlyoom send SIGTERM before the kernel would send SIGKILL.
  if (status.signal == SIGKILL || status.signal == SIGTERM) {
    throw std::runtime_error(
        "the program was killed, as happens when the machine's memory runs out");
  }
  if (!has_replied_ && status.signal == 0) {
    const std::string output = take_output();
    constexpr int cannot_load = 127;
    if (status.code == cannot_load || output.starts_with("bwrap: ")) {
      throw std::runtime_error("the program cannot start here\n" + output);
    }
  }
  throw ProgramEnded{"the program " + describe(status), advice_for(status)};
}

harness::Reply StepProgram::require(const harness::Request& needed) {
  const harness::Reply reply = request(needed);
  if (reply.device_error != 0) {
    throw std::runtime_error("cannot set up the arrays of the case: " + error_text(reply));
  }
  return reply;
}

bool StepProgram::is_on_gpu(const PlacedArray& array) const {
  return !device_ && array.memory == Memory::device && !array.bytes.empty();
}

StepProgram::PlacedArray& StepProgram::place(const std::string& name, std::size_t size,
                                             Memory memory) {
  PlacedArray array{.memory = memory, .bytes = {}, .region = {}};
  if (memory == Memory::device && device_) {
    array.address = device_->allocate(size, name);
    array.bytes = device_->bytes(array.address).first(size);
    return arrays_.emplace_back(array);
  }
  array.region = arena_.allocate(size, memory != Memory::device);
  array.bytes = array.region.bytes;
  const harness::Request placement =
      memory != Memory::device
          ? harness::Request{.operation = Operation::map,
                             .offset = array.region.offset,
                             .size = array.region.size}
          // An empty array still has an address, as on the simulator.
          : harness::Request{.operation = Operation::allocate, .size = size == 0 ? 1 : size};
  array.address = require(placement).address + array.region.lead_bytes;
  if (array.is_pinned()) {
    require({.operation = Operation::pin, .address = array.address, .size = size});
  }
  return arrays_.emplace_back(array);
}

void StepProgram::upload(const PlacedArray& array) {
  if (!is_on_gpu(array)) return;
  require({.operation = Operation::upload,
           .address = array.address,
           .offset = array.region.offset,
           .size = array.bytes.size()});
}

std::span<const std::byte> StepProgram::contents(int number) {
  PlacedArray& array = arrays_.at(number);
  if (device_ && array.memory == Memory::device) {
    return device_->bytes(array.address).first(array.bytes.size());
  }
  if (!array.copy_is_current) {
    require({.operation = Operation::download,
             .address = array.address,
             .offset = array.region.offset,
             .size = array.bytes.size()});
    array.copy_is_current = true;
  }
  return array.bytes;
}

void StepProgram::release_arrays() {
  for (const PlacedArray& array : std::exchange(arrays_, {})) {
    if (array.is_pinned()) require({.operation = Operation::unpin, .address = array.address});
    if (array.memory != Memory::device) {
      require({.operation = Operation::unmap,
               .address = array.address - array.region.lead_bytes,
               .size = array.region.size});
    } else if (device_) {
      device_->release(array.address);
    } else {
      require({.operation = Operation::release, .address = array.address});
    }
  }
  arena_.clear();
}

Descriptor take_turn(const fs::path& folder, Turn kind) {
  Descriptor turn = open_file(folder, O_RDONLY);
  flock(turn.get(), kind == Turn::alone ? LOCK_EX : LOCK_SH);
  return turn;
}

std::string error_text(const harness::Reply& reply) {
  return printable(
      {reply.error_text.data(), strnlen(reply.error_text.data(), reply.error_text.size())});
}

}  // namespace gpulab
