// The simulator against what an H100 did with the same programs.
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "autograder/tests/support.hpp"

namespace gpulab::test {
namespace {

using nlohmann::json;

std::map<std::string, double> checksums_in(const std::string& output) {
  std::map<std::string, double> checksums;
  std::istringstream lines(output);
  for (std::string kernel; lines >> kernel;) lines >> checksums[kernel];
  return checksums;
}

void expect_counters_match(const json& launch, const json& measured) {
  for (const char* counter : {"global_load_requests", "global_load_sectors",
                              "global_store_requests", "global_store_sectors"}) {
    EXPECT_NEAR(launch[counter], measured[counter], 0.01 * measured[counter].get<double>())
        << counter;
  }
  // The hardware's count is noisy where shared loads are a small part of the work.
  const double wavefronts = measured["shared_load_wavefronts"];
  if (wavefronts > measured["global_load_requests"].get<double>()) {
    EXPECT_NEAR(launch["shared_load_wavefronts"], wavefronts, 0.1 * wavefronts);
  }
}

class Calibration : public testing::TestWithParam<std::string> {};

TEST_P(Calibration, MatchesTheHardware) {
  const fs::path folder = source_root() / "simulator/tests/calibration";
  const std::string program = GetParam() + ".cu";
  const json measured = json::parse(read_file(folder / "h100.json"))["programs"][program]["1"];
  const ScratchFolder scratch;
  const Outcome run = run_on_simulator(scratch.path(), {"run", folder / program});
  ASSERT_EQ(run.status, 0) << run.err;

  const json launches = json::parse(run.json)["launches"];
  ASSERT_EQ(launches.size(), measured.size());
  const auto checksums = checksums_in(run.out);
  for (const json& launch : launches) {
    const std::string kernel = launch["kernel"];
    SCOPED_TRACE(kernel);
    const double checksum = measured[kernel]["checksum"];
    EXPECT_NEAR(checksums.at(kernel), checksum, 1e-4 * std::abs(checksum));
    expect_counters_match(launch, measured[kernel]);
    for (const json& other : launches) {
      const double slowdown = measured[kernel]["time_us"].get<double>() /
                              measured[other["kernel"].get<std::string>()]["time_us"].get<double>();
      if (slowdown >= 2) {
        EXPECT_GT(launch["time_us"], other["time_us"]) << "against " << other["kernel"];
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(H100, Calibration,
                         testing::Values("atomic_max", "banks", "divergence", "histogram", "matmul",
                                         "nbody", "spaces", "stream", "transpose"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace gpulab::test
