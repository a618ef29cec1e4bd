#include "autograder/system/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <deque>
#include <fstream>

#include "autograder/system/interrupt.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

constexpr std::size_t longest_tool_output = std::size_t{4} << 20;

std::vector<std::string> environment_with(const std::vector<std::string>& changes) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    variables.emplace_back(*variable);
  }
  for (const std::string& change : changes) {
    const std::string prefix = change.substr(0, change.find('=')) + '=';
    std::erase_if(variables, [&](const std::string& old) { return old.starts_with(prefix); });
    if (contains(change, "=")) variables.push_back(change);
  }
  return variables;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

/// Runs in the child of vfork, so it makes system calls only. Returns if one fails.
void become(const Command& command, char* const* words, char* const* environment) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (!command.foreground) setpgid(0, 0);
  const rlimit no_core_files{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_files);
  std::signal(SIGPIPE, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (const auto& [ours, theirs] : command.descriptors) {
    if ((ours == theirs ? fcntl(ours, F_SETFD, 0) : dup2(ours, theirs)) < 0) return;
  }
  if (!command.folder.empty() && chdir(command.folder.c_str()) != 0) return;
  execve(words[0], words, environment);
}

/// vfork, because fork would make every page of a simulated device copy-on-write, and posix_spawn
/// cannot tie the child's life to ours. Returns -1 and sets errno on failure.
[[gnu::noinline]] int spawn(const Command& command, char* const* words, char* const* environment) {
  volatile int failure = 0;
  const int id = vfork();
  if (id == 0) {
    become(command, words, environment);
    failure = errno;
    _exit(127);
  }
  if (id < 0 || failure == 0) return id;
  waitpid(id, nullptr, 0);
  errno = failure;
  return -1;
}

}  // namespace

std::string describe(const ExitStatus& status) {
  if (status.signal == 0) return "exited with status " + std::to_string(status.code);
  return std::string("crashed: ") + strsignal(status.signal);
}

Process::Process(const Command& command) {
  const std::vector<std::string> environment = environment_with(command.environment);
  id_ = spawn(command, pointers_to(command.words).data(), pointers_to(environment).data());
  if (id_ < 0) throw_errno("cannot start " + command.words.front());
  interrupt::watch_group(id_);
}

std::optional<ExitStatus> Process::exit_status() {
  if (status_) return status_;
  // Left unreaped until kill(), so that the id cannot pass to another process meanwhile.
  siginfo_t ended{};
  waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT);
  return ended.si_pid == 0 ? std::nullopt : std::optional(kill());
}

ExitStatus Process::kill() {
  if (status_) return *status_;
  ::kill(-id_, SIGKILL);
  ::kill(id_, SIGKILL);
  interrupt::forget_group(id_);
  int raw = 0;
  waitpid(id_, &raw, 0);
  status_ = WIFSIGNALED(raw) ? ExitStatus{128 + WTERMSIG(raw), WTERMSIG(raw)}
                             : ExitStatus{WEXITSTATUS(raw), 0};
  return *status_;
}

double Process::cpu_seconds() const {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(id_, &clock) != 0 || clock_gettime(clock, &used) != 0) return 0;
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

std::size_t Process::resident_bytes() const {
  std::size_t total_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/" + std::to_string(id_) + "/statm") >> total_pages >> resident_pages;
  return resident_pages * getpagesize();
}

void drain(Descriptor& pipe, std::string& text) {
  std::array<char, 1 << 16> block;
  for (int reads = 0; reads < 16 && pipe.get() >= 0; ++reads) {
    const ssize_t count = read(pipe.get(), block.data(), block.size());
    if (count < 0) return;
    if (count == 0) pipe.close();
    text.append(block.data(), count);
  }
}

std::vector<ToolResult> run_tools(std::vector<Command> commands, std::chrono::seconds limit) {
  const Descriptor nothing = open_file("/dev/null", O_RDONLY);
  std::deque<Process> processes;
  std::vector<Descriptor> pipes;
  for (Command& command : commands) {
    Channel pipe = output_pipe();
    command.descriptors = {{nothing.get(), 0}, {pipe.theirs.get(), 1}, {pipe.theirs.get(), 2}};
    processes.emplace_back(command);
    pipes.push_back(std::move(pipe.ours));
  }

  const auto deadline = std::chrono::steady_clock::now() + limit;
  std::vector<ToolResult> results(commands.size());
  for (bool running = true; running;) {
    running = false;
    int patience_ms = 100;
    std::vector<pollfd> waiting;
    for (std::size_t i = 0; i < results.size(); ++i) {
      ToolResult& result = results[i];
      if (!processes[i].exit_status() && std::chrono::steady_clock::now() > deadline) {
        result.timed_out = true;
        processes[i].kill();
      }
      const auto status = processes[i].exit_status();
      drain(pipes[i], result.output);
      if (result.output.size() > longest_tool_output) result.output.resize(longest_tool_output);
      if (status) {
        result.status = *status;
        continue;
      }
      running = true;
      if (pipes[i].get() < 0) patience_ms = 1;  // It is on its way out.
      waiting.push_back({pipes[i].get(), POLLIN, 0});
    }
    if (running) poll(waiting.data(), waiting.size(), patience_ms);
  }
  return results;
}

ToolResult run_tool(Command command, std::chrono::seconds limit) {
  return run_tools({std::move(command)}, limit).front();
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace gpulab
