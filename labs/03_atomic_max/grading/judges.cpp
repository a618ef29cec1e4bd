// Lab 03: test data and the CPU reference.
// A maximum depends on one element, so a step that skips some is usually right by luck. The cases
// therefore put the peak where elements get skipped: first, last, and at every index in turn.
#include <algorithm>
#include <climits>
#include <string>
#include <vector>

#include "autograder/judge/judge.hpp"

namespace {

using gpulab::judge::to_text;
using gpulab::judge::Trial;

/// Random values whose one maximum is at index `peak`.
std::vector<int> make_values(Trial& trial, int n, int peak) {
  const bool negative = trial.word("data") == "negative";
  const int others_up_to = negative ? -2'000 : 2'000'000'000;
  std::vector<int> values = trial.random().values<int>(n, -2'000'000'000, others_up_to);
  if (n > 0) values[peak] = others_up_to + trial.random().uniform(1, 1'000);
  return values;
}

void judge_with_peak(Trial& trial, int n, int peak) {
  const auto values = trial.input("values", make_values(trial, n, peak));
  const auto result = trial.output<int>("result", 1);

  trial.call(values, n, result);

  const int expected = n > 0 ? values[peak] : INT_MIN;
  const int got = result.result()[0];
  const std::string source = n > 0 ? "values[" + to_text(peak) + "]" : "INT_MIN";
  trial.expect(got == expected,
               "result expected " + to_text(expected) + " (" + source + "), got " + to_text(got));
}

}  // namespace

GPULAB_JUDGE(find_max, trial) {
  const int n = trial.number("n");
  const std::string peak = trial.word("peak");
  if (peak == "everywhere") {
    for (int i = 0; i < n; ++i) judge_with_peak(trial, n, i);
  } else if (peak == "first") {
    judge_with_peak(trial, n, 0);
  } else if (peak == "last") {
    judge_with_peak(trial, n, n - 1);
  } else {
    judge_with_peak(trial, n, trial.random().uniform(0, std::max(n - 1, 0)));
  }
}
