// Block order, register allocation and recursion, against a scalar interpreter.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "simulator/tests/instructions/run_ptx.hpp"

namespace gpulab::test {
namespace {

using std::uint32_t;

constexpr int variable_count = 6;
constexpr int steps_each = 12;

/// v[target] = v[a] * factor + v[b], or a call with v[a]; then perhaps a branch on a bit of it.
struct Step {
  uint32_t target, a, b, factor;
  int callee;       ///< -1 for none.
  int branches_to;  ///< -1 for nowhere.
};

/// Functions of (value, fuel) with any control flow, irreducible too. Each branch burns fuel, and a
/// call passes on a third of what is left.
class RandomProgram {
 public:
  RandomProgram(unsigned seed, int function_count, bool calls) : functions_(function_count) {
    std::mt19937 random(seed);
    const auto below = [&](int limit) { return static_cast<uint32_t>(random() % limit); };
    for (auto& steps : functions_) {
      for (int i = 0; i < steps_each; ++i) {
        steps.push_back({below(variable_count), below(variable_count), below(variable_count),
                         below(1000) * 2 + 1,
                         calls && below(5) == 0 ? int(below(function_count)) : -1,
                         below(2) == 0 ? int(below(steps_each + 1)) : -1});
      }
    }
  }

  [[nodiscard]] uint32_t evaluate(int function, uint32_t value, int fuel) const {
    std::array<uint32_t, variable_count> v{};
    for (int i = 0; i < variable_count; ++i) v[i] = value + i;
    for (int at = 0; at < steps_each;) {
      const Step& step = functions_[function][at++];
      if (step.callee < 0) v[step.target] = v[step.a] * step.factor + v[step.b];
      if (step.callee >= 0 && fuel > 0) v[step.target] = evaluate(step.callee, v[step.a], fuel / 3);
      if (step.branches_to >= 0 && --fuel > 0 && (v[step.target] & 16) != 0) at = step.branches_to;
    }
    return v[0] ^ v[1] ^ v[2];
  }

  [[nodiscard]] PtxProgram ptx(int fuel) const {
    PtxProgram program{fmt::format("mul.lo.u32 %r1, %thread, 2654435761; mov.b32 %r2, {};", fuel) +
                       call(0, "%r0", "%r1", "%r2")};
    program.block_threads = 40;
    for (std::size_t f = 0; f < functions_.size(); ++f) program.declarations += function(f);
    return program;
  }

 private:
  static std::string call(int callee, const std::string& result, const std::string& value,
                          const std::string& fuel) {
    return fmt::format(
        "{{ .param .b32 a, b, c; st.param.b32 [a], {}; st.param.b32 [b], {};"
        "call (c), f{}, (a, b); ld.param.b32 {}, [c]; }}",
        value, fuel, callee, result);
  }

  /// Each value takes a detour through a 64-bit register, so that both widths are allocated.
  [[nodiscard]] std::string function(std::size_t index) const {
    std::string text = fmt::format(
        ".func (.param .b32 result) f{}(.param .b32 value, .param .b32 given) {{"
        ".reg .b32 v<6>, fuel, t; .reg .b64 w<6>; .reg .pred p;"
        "ld.param.b32 t, [value]; ld.param.b32 fuel, [given];",
        index);
    for (int i = 0; i < variable_count; ++i) {
      text += fmt::format("add.u32 v{0}, t, {0}; cvt.u64.u32 w{0}, v{0};", i);
    }
    for (int at = 0; at < steps_each; ++at) {
      const Step& step = functions_[index][at];
      text += fmt::format("\nstep{}: ", at);
      if (step.callee < 0) {
        text += fmt::format("cvt.u32.u64 t, w{}; mad.lo.u32 v{}, v{}, {}, t;", step.b, step.target,
                            step.a, step.factor);
      } else {
        text += fmt::format(
            "setp.le.s32 p, fuel, 0; @p bra past{}; div.s32 t, fuel, 3; {} past{}:", at,
            call(step.callee, fmt::format("v{}", step.target), fmt::format("v{}", step.a), "t"),
            at);
      }
      text += fmt::format("cvt.u64.u32 w{0}, v{0};", step.target);
      if (step.branches_to < 0) continue;
      text += fmt::format(
          "sub.s32 fuel, fuel, 1; and.b32 t, v{}, 16; setp.ne.u32 p, t, 0;"
          "setp.gt.and.s32 p, fuel, 0, p; @p bra step{};",
          step.target, step.branches_to);
    }
    return text + fmt::format(
                      "\nstep{}: lop3.b32 t, v0, v1, v2, 0x96; st.param.b32 [result], t; ret; }}\n",
                      steps_each);
  }

  std::vector<std::vector<Step>> functions_;
};

void expect_like_the_interpreter(const RandomProgram& program, int fuel) {
  const PtxRun result = run(program.ptx(fuel));
  ASSERT_EQ(result.summary(), "");
  for (uint32_t thread = 0; thread < result.words.size(); ++thread) {
    ASSERT_EQ(result.words[thread], program.evaluate(0, thread * 2654435761U, fuel))
        << "thread " << thread << " of\n"
        << program.ptx(fuel).declarations;
  }
}

TEST(ControlFlow, RandomBranchesAgreeWithAnInterpreter) {
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
    expect_like_the_interpreter(RandomProgram(seed, 1, false), 40);
  }
}

TEST(ControlFlow, RandomRecursionAgreesWithAnInterpreter) {
  for (unsigned seed = 0; seed < 120 && !HasFailure(); ++seed) {
    expect_like_the_interpreter(RandomProgram(seed, 1 + int(seed % 4), true), 24);
  }
}

TEST(ControlFlow, AWarpReconvergesAfterAnyFunction) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    PtxProgram program = RandomProgram(seed, 2, seed % 2 == 0).ptx(20);
    program.body += "activemask.b32 %r0;";
    const PtxRun result = run(program);
    ASSERT_EQ(result.words.front(), ~0U) << "seed " << seed;
    ASSERT_EQ(result.words.back(), 0xFFU) << "seed " << seed;
  }
}

TEST(ControlFlow, LanesThatLeaveALoopWaitForTheRestWhereverItsExitIsWritten) {
  const PtxRun result = run({R"(
          mov.b32 %r1, %thread; bra loop;
    done: activemask.b32 %r0; bra end;
    loop: setp.eq.u32 %p, %r1, 0; @%p bra done; sub.u32 %r1, %r1, 1; bra loop;
    end:)"});
  EXPECT_EQ(result.words, std::vector<uint32_t>(32, ~0U));
}

TEST(ControlFlow, UnreachableCodeIsDropped) {
  const sim::Kernel kernel = decode({"bra end; unknown.instruction; end:"});
  EXPECT_EQ(std::ranges::count(kernel.instructions, sim::Op::refuse, &sim::Instruction::op), 0);
}

TEST(RegisterAllocation, AChainOfValuesNeedsNoMoreRoomThanOne) {
  const auto room_for = [](int length) {
    std::string body = ".reg .b32 c<1001>; mov.b32 c0, %thread;";
    for (int i = 0; i < length; ++i) body += fmt::format("add.u32 c{}, c{}, 1;", i + 1, i);
    return decode({body + fmt::format("mov.b32 %r0, c{};", length)}).register_file_bytes;
  };
  EXPECT_EQ(room_for(1000), room_for(1));
}

TEST(RegisterAllocation, OnlyRegistersThatSomePathLeavesUnsetAreListed) {
  const std::string guarded = "setp.eq.u32 %p, %thread, 0; @%p add.u32 %r1, %thread, 1;";
  EXPECT_EQ(decode({guarded + "mov.b32 %r0, %r1;"}).unset_registers.size(), 1U);
  EXPECT_EQ(decode({"mov.b32 %r1, 0;" + guarded + "mov.b32 %r0, %r1;"}).unset_registers.size(), 0U);
}

}  // namespace
}  // namespace gpulab::test
