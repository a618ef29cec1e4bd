// The speedups that a course asks for on one GPU, which `gpulab calibrate` keeps apart from
// lab.yaml.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "autograder/course/course.hpp"

namespace gpulab {

struct Threshold {
  double required = 0;
  std::optional<double> solution{};  ///< What the solution reached; only for people to read.
  std::string place{};               ///< "FILE:LINE"
};

struct GpuThresholds {
  std::string gpu;
  std::map<std::string, std::map<std::string, Threshold>> labs{};  ///< By lab, then by step.
};

/// Throws "FILE:LINE: cause" for a mistake.
GpuThresholds load_thresholds(const fs::path& file);
std::string to_yaml(const GpuThresholds& thresholds);

/// Adds the figures of all the course's threshold files to the lab's steps.
void add_thresholds(const Course& course, Lab& lab);

}  // namespace gpulab
