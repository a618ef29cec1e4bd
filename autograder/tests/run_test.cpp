// `gpulab run` from outside.
#include "autograder/tests/support.hpp"

namespace gpulab::test {
namespace {

class RunCommand : public testing::Test {
 protected:
  Outcome run(const std::string& source, std::vector<std::string> arguments = {},
              const std::string& input = "") {
    put_file(scratch.path() / file, source);
    arguments.insert(arguments.begin(), {"run", file});
    return run_on_simulator(scratch.path(), arguments, input);
  }

  const ScratchFolder scratch;
  std::string file = "program.cu";
};

constexpr const char* racy_program = R"(#include <cstdio>
__device__ int total;
__global__ void add() { total += threadIdx.x; }
int main() { add<<<2, 64>>>(); return cudaDeviceSynchronize(); }
)";

TEST_F(RunCommand, PassesArgumentsInputOutputAndStatusThrough) {
  file = std::string(odd_name) + "/src/my prográm.cu";
  put_file(scratch.path() / odd_name / "up.h", "#define UP 1\n");
  put_file(scratch.path() / "a b/extra.h", "#define EXTRA 2\n");
  const char* const source = R"(#include <cstdio>
    #include "../up.h"
    #include <extra.h>
    __global__ void greet(int n) { printf("device %d\n", n); }
    int main(int count, char** words) {
      greet<<<1, 1>>>(UP + EXTRA + FLAG);
      cudaDeviceSynchronize();
      printf("%s|%d|%s|%s|%c\n", TEXT, count, words[1], words[2], getchar());
      return 3;
    })";
  const Outcome outcome =
      run(source,
          {"-DFLAG", "-DTEXT=\"a, $b 'c'\"", "-I", "a b", "--profile", "--", "--json", "x y"}, "?");
  EXPECT_EQ(outcome.out, "device 4\na, $b 'c'|3|--json|x y|?\n") << outcome.err;
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.at("/exit_code"), "3");
  EXPECT_EQ(outcome.at("/launches/0/kernel"), "greet");
  EXPECT_EQ(outcome.at("/launches/0/threads"), "1");
  EXPECT_GT(outcome.number("/launches/0/time_us"), 0);
  EXPECT_TRUE(has(outcome.err, "greet<<<1, 1>>>\n    modelled time"));
}

TEST_F(RunCommand, AFindingFailsAProgramThatExitsWell) {
  const Outcome checked = run(racy_program);
  EXPECT_EQ(checked.status, 1);
  EXPECT_EQ(checked.at("/exit_code"), "0");
  EXPECT_TRUE(checked.has_error("/findings", "race"));
  EXPECT_EQ(checked.at("/findings/0/locations/0/file"), "program.cu");
  EXPECT_TRUE(has(checked.err, "--> program.cu:3"));
  EXPECT_EQ(checked.out, "");
  EXPECT_GT(checked.number("/simulation_seconds"), 0);
  EXPECT_EQ(run(racy_program, {"--no-checks"}).status, 0);
}

TEST_F(RunCommand, MaxInstructionsDecidesWhatIsEndless) {
  const std::string slow =
      edited(racy_program,
             {{"total += threadIdx.x;", "for (int i = 0; i < 200000; ++i) atomicAdd(&total, i);"},
              {"<<<2, 64>>>", "<<<1, 1>>>"}});
  EXPECT_EQ(run(slow).status, 0);
  const Outcome stopped = run(slow, {"--max-instructions", "1000"});
  EXPECT_EQ(stopped.status, 1);
  EXPECT_TRUE(stopped.has_error("/findings", "hang"));
}

TEST_F(RunCommand, TellsTheProgramsFaultsFromItsOwnLimits) {
  const Outcome broken = run("int main() { return x; }");
  EXPECT_EQ(broken.status, 1);
  EXPECT_TRUE(has(broken.err, "program.cu(1): error"));

  const Outcome library =
      run("extern \"C\" int cublasInit();\nint main() { return cublasInit(); }");
  EXPECT_EQ(library.status, 2);
  EXPECT_TRUE(has(library.err, "does not provide `cublasInit`\n  --> program.cu:2"));

  const Outcome missing = run_gpulab(scratch.path(), {"run", "other.cu"});
  EXPECT_EQ(missing.status, 2);
  EXPECT_TRUE(has(missing.err, "there is no file other.cu"));
}

}  // namespace
}  // namespace gpulab::test
