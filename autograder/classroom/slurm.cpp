#include "autograder/classroom/slurm.hpp"

#include <fmt/format.h>

#include "autograder/compile/installation.hpp"
#include "autograder/system/process.hpp"
#include "autograder/system/programs.hpp"
#include "autograder/system/text.hpp"

namespace gpulab {
namespace {

/// Returns the job's number.
std::string run_sbatch(const Classroom& room, std::vector<std::string> options,
                       const std::vector<std::string>& users_options,
                       const std::string& arguments) {
  const std::vector<fs::path> programs = find_programs("sbatch");
  if (programs.empty()) throw std::runtime_error("--slurm needs sbatch, which is not on the PATH");
  options.insert(options.begin(), {programs.front(), "--parsable"});
  options.insert(options.end(), users_options.begin(), users_options.end());
  options.push_back(fmt::format("--wrap=exec {} class --out . --course {} {}",
                                shell_quote(installation().executable.string()),
                                shell_quote(fs::absolute(room.course.root).string()), arguments));
  const ToolResult result =
      run_tool({.words = options, .folder = room.folder.path()}, std::chrono::minutes(5));
  for (const std::string_view line : lines_of(result.output)) {
    const std::string_view number = line.substr(0, line.find(';'));
    if (result.status.code == 0 && parse_number<std::uint64_t>(number)) return std::string(number);
  }
  throw std::runtime_error(
      fmt::format("sbatch {}:\n{}", describe(result.status), trim(result.output)));
}

}  // namespace

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  const auto number = parse_number<std::uint64_t>(text.substr(0, slash));
  const auto count = parse_number<std::uint64_t>(text.substr(slash + 1));
  if (slash == std::string::npos || !number || !count || *number < 1 || *number > *count) {
    throw std::invalid_argument("'" + text + "' is not like 2/8, the second of eight");
  }
  return {*number, *count};
}

bool is_in_shard(const GradingJob& job, const Shard& shard) {
  return std::stoull(job.key.substr(0, 15), nullptr, 16) % shard.count == shard.number - 1;
}

std::string submit_to_slurm(const Classroom& room, std::uint64_t shards,
                            const std::vector<std::string>& sbatch_options,
                            const std::vector<std::string>& grading_options) {
  fs::create_directories(room.folder.path() / "slurm");
  std::vector<std::string> array = {"--job-name=gpulab-shard", "--output=slurm/shard-%a.log",
                                    fmt::format("--array=1-{}", shards)};
  if (room.settings.backend == "gpu") array.emplace_back("--gres=gpu:1");
  // Not every cluster keeps a job to its own cores.
  const std::string array_job =
      run_sbatch(room, array, sbatch_options,
                 fmt::format(R"(--shard "$SLURM_ARRAY_TASK_ID/{}" --jobs "$SLURM_CPUS_ON_NODE" {})",
                             shards, join(grading_options, " ")));
  const std::string merge_job = run_sbatch(
      room,
      {"--job-name=gpulab-merge", "--output=slurm/merge.log", "--dependency=afterany:" + array_job},
      sbatch_options, "--only reports");
  return fmt::format(
      "Slurm's job array {} grades {} shards, and job {} then writes the reports.\nThe logs go to "
      "{}\n",
      array_job, shards, merge_job, shown_path(room.folder.path() / "slurm"));
}

}  // namespace gpulab
