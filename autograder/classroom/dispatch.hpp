// Has every distinct file of a class graded once, on all cores.
#pragma once

#include <string>
#include <vector>

#include "autograder/classroom/verdict.hpp"

namespace gpulab {

/// It points into the classroom that it was made from.
struct GradingJob {
  const Lab* lab;
  const Step* step;
  std::vector<SourceFile> files;  ///< The step's, then its own headers.
  std::string key;
};

/// In the versions' order, and each key once.
std::vector<GradingJob> jobs_for(const Classroom& room, const std::vector<Version>& versions);

struct DispatchOptions {
  ClassTools tools;
  std::size_t most_workers = 0;  ///< 0 for one on each core, as far as the memory goes.
  bool force = false;            ///< Also what has a verdict from these tools.
};

/// Stores a verdict for each job, and returns how many had none that still holds. Other processes
/// that grade in the same folder share the jobs and the cores with this one.
std::size_t grade_jobs(const Classroom& room, const std::vector<GradingJob>& jobs,
                       const DispatchOptions& options);

}  // namespace gpulab
