// Which mechanism is chosen, and what it is given to read.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "autograder/confinement/paths.hpp"
#include "autograder/confinement/tests/machine.hpp"

namespace gpulab::test {
namespace {

/// For this thread and what it starts, as a container's runtime would.
void forbid_call(unsigned call) {
  std::array<sock_filter, 4> program = {{{BPF_LD | BPF_W | BPF_ABS, 0, 0, 0},
                                         {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, call},
                                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM},
                                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
  const sock_fprog filter = {program.size(), program.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

TEST(Choice, FallsBackThroughWhatAContainerAllows) {
  constexpr unsigned landlock_create_ruleset = 444;
  const OpenCourse course;
  std::thread([&] {
    for (const auto& [name, call] :
         {std::pair<std::string, unsigned>("landlock", landlock_create_ruleset),
          {"bubblewrap", SYS_mount},
          {"user", SYS_setresuid}}) {
      const std::string& mechanism = name;
      if (error_of([&] { static_cast<void>(course.choose(mechanism)); }).empty()) {
        EXPECT_EQ(course.choose("auto").name(), mechanism);
      }
      forbid_call(call);
    }
    EXPECT_TRUE(course.choose("auto").is_none());
    const std::string refusal = error_of([&] { static_cast<void>(course.choose("required")); });
    for (const char* part : {"landlock: ", "bubblewrap: ", "user: ", "--confinement none"}) {
      EXPECT_TRUE(has(refusal, part));
    }
  }).join();
}

TEST(Choice, IsNamedInBothReports) {
  const ScratchFolder scratch;
  for (const std::string wanted : {"auto", "none"}) {
    const Outcome outcome =
        run_on_simulator(scratch.path(), {"grade", "--course", test_course(), "--solutions",
                                          "--step", "1", "--confinement", wanted});
    const std::string expected = OpenCourse().choose(wanted).name();
    EXPECT_EQ(outcome.at("/confinement"), expected);
    EXPECT_TRUE(has(outcome.out, "(confinement: " + expected + ")"));
  }
}

TEST(Paths, LeaveOutAHiddenFolderInsideTheToolchain) {
  const ScratchFolder scratch;
  const fs::path& top = scratch.path();
  for (const char* file :
       {"lib/a.so", "lib/more/b.so", "lib/more/course/answer.cu", "lib/more/course2/c"}) {
    put_file(top / file, "");
  }
  fs::create_symlink("more/course/answer.cu", top / "lib/into");
  fs::create_symlink("..", top / "lib/above");
  const std::vector<fs::path> kept =
      leaving_out({top / "lib", top / "missing"}, {top / "lib/more/course/"});
  EXPECT_EQ(kept, (std::vector{top / "lib/a.so", top / "lib/more/b.so", top / "lib/more/course2"}));
  EXPECT_FALSE(lies_within(top / "lib/more/course2/../course/answer.cu", kept));
  EXPECT_FALSE(lies_within(top / "lib/into", kept));
}

}  // namespace
}  // namespace gpulab::test
