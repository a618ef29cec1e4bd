// A quiz as plain data. In its texts, code stands between backticks.
#pragma once

#include <string>
#include <vector>

namespace gpulab {

struct Question {
  std::string kind;  ///< "sectors", "banks", "divergence", "idle", "race" or "limit".
  std::string text;
  std::string answer;
  std::string why;
};

struct NumberedLine {
  std::string file;  ///< Its path from the lab's folder.
  int number = 0;
  std::string text;

  bool operator==(const NumberedLine&) const = default;
};

/// The questions about one kernel.
struct QuizPart {
  std::string step;  ///< "04_matmul/2_shared_tiles"
  std::string launch;
  std::vector<NumberedLine> lines{};
  std::vector<Question> questions{};
};

struct Quiz {
  std::string student;
  std::vector<QuizPart> parts{};
  std::vector<std::string> obstacles{};  ///< Why steps that were tried gave no question.
};

/// How a part travels from a worker process.
std::string to_csv(const QuizPart& part);
QuizPart part_from_csv(const std::string& text);

}  // namespace gpulab
