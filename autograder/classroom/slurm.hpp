// Spreads the grading of a class over a Slurm job array.
#pragma once

#include <string>
#include <vector>

#include "autograder/classroom/dispatch.hpp"

namespace gpulab {

struct Shard {
  std::uint64_t number = 1;  ///< From 1 to `count`.
  std::uint64_t count = 1;
};

/// Of "2/8". Throws std::invalid_argument.
Shard parse_shard(const std::string& text);

/// Every job is in one shard of `count`, whatever the other jobs are.
bool is_in_shard(const GradingJob& job, const Shard& shard);

/// Submits the array, and a job that writes the reports once the array has ended. The shards get
/// `grading_options`. Returns what to tell the instructor.
std::string submit_to_slurm(const Classroom& room, std::uint64_t shards,
                            const std::vector<std::string>& sbatch_options,
                            const std::vector<std::string>& grading_options);

}  // namespace gpulab
