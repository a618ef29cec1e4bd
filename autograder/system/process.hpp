// Child processes. None is started through a shell, and none outlives gpulab.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "autograder/system/files.hpp"

namespace gpulab {

struct Command {
  std::vector<std::string> words;                  ///< The program's path, then its arguments.
  fs::path folder{};                               ///< Empty for the current one.
  std::vector<std::string> environment{};          ///< "NAME=value" sets and "NAME" removes.
  std::vector<std::pair<int, int>> descriptors{};  ///< Ours, and its number in the child.
  bool foreground = false;                         ///< It may read from the terminal.
};

struct ExitStatus {
  int code = 0;  ///< 128 + signal where a signal ended it, as in a shell.
  int signal = 0;
};

/// "exited with status 3", "crashed: Segmentation fault".
std::string describe(const ExitStatus& status);

class Process {
 public:
  explicit Process(const Command& command);
  ~Process() { kill(); }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Nothing while it runs.
  std::optional<ExitStatus> exit_status();
  /// Ends it and all that it started.
  ExitStatus kill();

  [[nodiscard]] double cpu_seconds() const;
  [[nodiscard]] std::size_t resident_bytes() const;

 private:
  int id_ = 0;
  std::optional<ExitStatus> status_;
};

/// Appends what has arrived, and closes the pipe at its end. Reads a bounded amount each time.
void drain(Descriptor& pipe, std::string& text);

struct ToolResult {
  ExitStatus status;
  bool timed_out = false;
  std::string output;  ///< stdout and stderr together; only the start of a very long one.
};

/// Runs the commands side by side to their ends, with nothing on stdin.
std::vector<ToolResult> run_tools(std::vector<Command> commands, std::chrono::seconds limit);
ToolResult run_tool(Command command, std::chrono::seconds limit);

/// How many cores this process may use.
int usable_cores();

}  // namespace gpulab
