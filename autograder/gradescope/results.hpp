// Gradescope's results.json.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpulab::gradescope {

/// One step, which Gradescope calls a test.
struct Test {
  std::string name;
  std::string number;
  int max_score = 0;
  std::optional<int> score{};  ///< Nothing while it is not graded, through no fault of the answer.
  bool has_passed = false;
  std::string output{};
  std::optional<double> speedup{};
};

struct Results {
  std::vector<Test> tests{};
  std::vector<std::string> notes{};
  std::string fault{};  ///< What stopped all grading.
  std::optional<double> seconds{};
};

/// Gradescope has only numbers for scores, so what is not graded counts as 0 and says so.
std::string to_json(const Results& results);

}  // namespace gpulab::gradescope
