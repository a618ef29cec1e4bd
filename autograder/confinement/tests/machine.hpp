// What the tests of confinement share.
#pragma once

#include "autograder/confinement/confinement.hpp"
#include "autograder/tests/support.hpp"

namespace gpulab::test {

/// A folder that any user may read, as a checkout usually is, with a secret in it. It stands in for
/// gpulab's own, since the separate user's mechanism changes the permissions of that.
class OpenCourse {
 public:
  OpenCourse() {
    fs::permissions(root(), fs::perms(0755));
    put_file(root() / "common/lab.cuh", "\n");
    put_file(secret(), "the secret answer\n");
  }

  [[nodiscard]] const fs::path& root() const { return folder_.path(); }
  [[nodiscard]] fs::path secret() const { return root() / "solutions/answer.cu"; }

  [[nodiscard]] Confinement choose(const std::string& wanted) const {
    Toolchain toolchain = configured_toolchain();
    toolchain.source_root = root();
    toolchain.cache_folder = root() / "cache";
    return choose_confinement(wanted, toolchain, {});
  }

 private:
  ScratchFolder folder_;
};

/// Runs under the mechanism of its parameter, and is skipped where the machine lacks that.
class UnderMechanism : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string lack = error_of([&] { confinement = course.choose(GetParam()); });
    if (!lack.empty()) GTEST_SKIP() << lack;
  }

  const OpenCourse course;
  Confinement confinement;
};

}  // namespace gpulab::test
