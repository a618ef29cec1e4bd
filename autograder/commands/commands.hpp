// The commands of gpulab. Each returns its exit status, or throws what stops it (status 2).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "autograder/compile/nvcc_flags.hpp"

namespace gpulab {

struct GradeArguments {
  std::string course;  ///< Empty for the course that gpulab was built in.
  std::vector<std::string> labs;
  std::string step;
  std::string case_name;
  bool solutions = false;
  std::string from;
  std::string backend = "auto";
  std::string device;  ///< Empty for the course's.
  std::optional<std::uint64_t> seed;
  bool profile = false;
  std::string json;
};

struct RunArguments {
  std::vector<std::string> files;
  NvccFlags nvcc;
  std::vector<std::string> definitions;
  std::vector<std::string> include_folders;
  std::string backend = "auto";
  std::string device;  ///< Empty for the built-in one.
  bool no_checks = false;
  std::optional<std::uint64_t> max_instructions;
  bool profile = false;
  std::string json;
  std::vector<std::string> program_arguments;
};

struct ListArguments {
  std::string course;
  std::vector<std::string> labs;
  std::string step;
  bool hints = false;
};

struct CalibrateArguments {
  std::string course;
  std::vector<std::string> labs;
  std::string step;
  std::optional<double> share;
  bool force = false;
};

int grade_command(const GradeArguments& arguments);
int run_command(const RunArguments& arguments);
int list_command(const ListArguments& arguments);
int calibrate_command(const CalibrateArguments& arguments);
/// An empty kind lists the kinds.
int explain_command(const std::string& kind);

}  // namespace gpulab
