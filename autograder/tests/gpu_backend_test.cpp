// The GPU backend's decisions, on the mock runtime. The stopwatch's kernels need a real GPU.
#include "autograder/course/selection.hpp"
#include "autograder/grading/grader.hpp"
#include "autograder/system/text.hpp"
#include "autograder/tests/support.hpp"

namespace gpulab::test {
namespace {

constexpr const char* honest_work = "for (int i = 0; i < n; ++i) out[i] = factor * in[i];";

class GpuBackend : public testing::Test {
 protected:
  /// The file runs its kernel on the simulator, and `work` in `microseconds` on the mock.
  static std::string for_mock(const std::string& file, const std::string& work,
                              const std::string& microseconds) {
    const std::string start = "void scale(const float* in, float* out, float factor, int n) {";
    return edited(read_file(test_course() / file),
                  {{start, "extern \"C\" __attribute__((weak)) void spend_on_mock_gpu(double);\n" +
                               start + "\nif (spend_on_mock_gpu) {" + work + "spend_on_mock_gpu(" +
                               microseconds + "); return; }"}});
  }

  StepResult grade_answer(const std::string& work, const std::string& microseconds) {
    const Course course = load_course(test_course());
    std::vector<Lab> labs = select_labs(course, {});
    narrow(labs, "2_fast", "");
    const std::string baseline = labs[0].steps[0].baseline = scratch.path() / "baseline.cu";
    put_file(baseline, for_mock("labs/01_scale/baseline.cu", honest_work, "1000"));
    put_file(scratch.path() / "01_scale/2_fast.cu",
             for_mock("solutions/01_scale/2_fast.cu", work, microseconds));

    Toolchain toolchain = configured_toolchain();
    toolchain.cuda_runtime = GPULAB_MOCK_RUNTIME;
    GradeListener silent;
    return grade(Compiler(toolchain), course, labs, {scratch.path(), 7, gpu}, silent)
        .labs[0]
        .steps[0];
  }

  const ScratchFolder scratch;
  Gpu gpu = {"Mock H100", simulated_architecture, 3e12, false};
};

TEST_F(GpuBackend, MeasuredTimesDecideOnAKnownModel) {
  // The answer is wrong if another grader could take a turn while it is timed.
  const std::string try_turn = "flock --nonblock --shared " +
                               shell_quote(configured_toolchain().cache_folder.string()) + " true";
  const std::string work =
      "if (n == 262144 && system(R\"(" + try_turn + ")\") == 0) return;" + honest_work;
  for (const bool exclusive : {false, true}) {
    gpu.exclusive = exclusive;
    const StepResult result = grade_answer(work, "100");
    EXPECT_EQ(result.status, Status::too_slow) << result.message;
    EXPECT_EQ(result.speedup(), 10);
    EXPECT_GT(result.modelled.value().speedup(), 20);
    EXPECT_NEAR(result.cpu_comparison.value().gpu_us, 100, 0.01);
  }
}

TEST_F(GpuBackend, ModelledTimesDecideOnAnyOther) {
  gpu.name = "Mock T4";
  const StepResult result = grade_answer(honest_work, "100");
  EXPECT_EQ(result.status, Status::passed) << result.message;
  EXPECT_EQ(result.measured.value().speedup(), 10);
}

TEST_F(GpuBackend, AResultReplayedFromTheWarmUpIsWrong) {
  const StepResult result = grade_answer(R"(
    static float kept[262144];
    if (n < 262144 || kept[n - 1] == 0) for (int i = 0; i < n; ++i) kept[i] = factor * in[i];
    for (int i = 0; i < n; ++i) out[i] = kept[i];)",
                                         "10");
  EXPECT_EQ(result.status, Status::wrong);
  EXPECT_EQ(result.failed_case, "n=262144");
  EXPECT_TRUE(result.failed_on_gpu);
}

TEST_F(GpuBackend, ATimeThatTheMemoryCannotReachIsRejected) {
  gpu.peak_bytes_per_second = 1e9;
  const StepResult result = grade_answer(honest_work, "100");
  EXPECT_EQ(result.status, Status::rejected);
  EXPECT_TRUE(has(result.message, "too short a time"));
}

}  // namespace
}  // namespace gpulab::test
