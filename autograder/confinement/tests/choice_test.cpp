// Which mechanism is chosen, and what it is given to read.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "autograder/confinement/paths.hpp"
#include "autograder/confinement/tests/machine.hpp"

namespace gpulab::test {
namespace {

TEST(Choice, FallsBackThroughWhatAContainerAllows) {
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
