// `gpulab verify` on labs that would give marks to wrong answers.
#include <fmt/format.h>

#include "autograder/authoring/checks.hpp"
#include "autograder/authoring/size_limits.hpp"
#include "autograder/authoring/tests/small_course.hpp"
#include "autograder/judge/random.hpp"

namespace gpulab::test {
namespace {

class VerifyALab : public SmallCourse {
 protected:
  void edit(const std::string& name, const Edits& edits) const {
    const fs::path file = root / "labs/01_first" / name;
    write_file(file, edited(read_file(file), edits));
  }

  /// Its report, with lines that were broken joined again.
  std::string verify(int expected_status) const {
    const Outcome outcome = in_course(root, {"verify", "1"});
    EXPECT_EQ(outcome.status, expected_status) << outcome.out << outcome.err;
    return join(words_of(outcome.out), " ");
  }
};

TEST_F(VerifyALab, TheTemplateLacksOnlyAHandoutOfItsOwn) {
  const std::string report = verify(0);
  for (const char* part :
       {"WARN README.md is still the template's", "ok handed in, baseline.cu is too-slow",
        "ok with half of each grid left out, the solution is wrong",
        "Problems: 0, warnings: 1, not checked: 0"}) {
    EXPECT_TRUE(has(report, part));
  }
}

TEST_F(VerifyALab, FindsCasesThatAreTooSmallAndABaselineThatPasses) {
  write_file(root / "labs/01_first/lab.yaml", R"(format: 1
title: Small
function: differences
cases: [{n: 0}, {n: 1000}]
steps:
  - id: 1_many_blocks
    title: Any
    points: 20
    rules: [{counter: threads, at_least: 32, reason: Use a warp.}]
    hints: [None.]
)");
  put_file(root / "labs/01_first/hidden/cases.yaml", "format: 1\ncases: [{n: 5}]\n");
  put_file(root / "labs/01_first/hidden/judge.cpp",
           "#include \"autograder/judge/judge.hpp\"\nGPULAB_JUDGE( diferences, trial) {}\n");
  const std::string report = verify(1);
  for (const char* part :
       {"judges 'diferences', which is no step's function", "FAIL handed in, baseline.cu passes",
        "FAIL steps.hpp promises a size of 8,388,608", "has 1,001 elements, which fit in one block",
        "WARN a rule counts `threads`"}) {
    EXPECT_TRUE(has(report, part));
  }
}

TEST_F(VerifyALab, FindsAJudgeThatMissesHalfOfTheOutputAndAHandoutForAnotherJob) {
  edit("grading/judges.cpp",
       {{"return in[i + 1] - in[i];", "return i < 9999 ? in[i + 1] - in[i] : -1.0F;"},
        {"trial.output<float>(\"out\", n)", "trial.in_out(\"out\", std::vector(n, -1.0F))"},
        {"trial.expect_equal(out,",
         "if (n > 9999) return trial.expect(out.result()[0] == in[1] - in[0], \"wrong\");\n"
         "trial.expect_equal(out,"}});
  const std::string report = verify(1);
  EXPECT_TRUE(has(report, "FAIL with half of each grid left out, the solution passes"));
  EXPECT_TRUE(has(report, "FAIL README.md is still the template's"));
}

TEST(Sizes, MayBeAProductOrBeInNoArray) {
  StepResult solved;
  solved.status = Status::passed;
  solved.longest_array = solved.longest_checked_array = 1;
  solved.step.cases = {{"", {{"m", "8192"}, {"n", "4"}, {"data", "wide"}}}};
  EXPECT_TRUE(check_sizes(solved, 8192 * 4).empty());
  EXPECT_EQ(check_sizes(solved, 8192 * 2).size(), 1U);
  solved.longest_array = solved.longest_checked_array = 100;
  EXPECT_TRUE(has(check_sizes(solved, 8192).at(0).text, "fit in one block"));
}

TEST(StatedLimit, IsTheFunctionsOwnOrElseTheHeaders) {
  const std::string header =
      "\xEF\xBB\xBF// Lab 01: n is from 0 to 2^23.\r\n#pragma once\r\n\r\n"
      "// Sets out[0] to 1. There is room for n + 1,024 ints.\r\nvoid first(int n);\r\n"
      "/// Up to 16 rows, and at\r\n/// most 8,192 columns.\r\nvoid second(int n);\r\n";
  EXPECT_EQ(stated_limit(header, "first"), 1U << 23);
  EXPECT_EQ(stated_limit(header, "second"), 8192U);
  EXPECT_EQ(stated_limit("#pragma once\nvoid first(int n);", "first"), std::nullopt);
  EXPECT_EQ(stated_limit("// At most 2^64, at most 2^, at most\nvoid first();", "first"),
            std::nullopt);
}

TEST(StatedLimit, ReadsAnySizeInEachSpelling) {
  judge::Random random(11);
  for (int round = 0; round < 500; ++round) {
    const int power = random.uniform(0, 62);
    const std::uint64_t size = random.uniform<std::uint64_t>(0, std::uint64_t{1} << power);
    const auto limit_in = [](const std::string& text) {
      return stated_limit(fmt::format("// n is {}. It is odd.\nvoid step(int n);", text), "step");
    };
    ASSERT_EQ(limit_in("at most " + with_commas(size)), size);
    ASSERT_EQ(limit_in(fmt::format("from 1 to {}", size)), size);
    ASSERT_EQ(limit_in(fmt::format("up to 2^{}", power)), std::uint64_t{1} << power);
  }
}

}  // namespace
}  // namespace gpulab::test
