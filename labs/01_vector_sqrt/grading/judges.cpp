// Lab 01: test data and the CPU reference.
#include <cmath>
#include <cstddef>
#include <vector>

#include "autograder/judge/judge.hpp"

namespace {

using gpulab::judge::Close;
using gpulab::judge::Memory;
using gpulab::judge::Trial;

std::vector<double> make_input(Trial& trial, int n) {
  std::vector<double> values = trial.random().values<double>(n, 2.0, 1e6);
  if (trial.word("data") == "wide") {  // Far beyond the range of a float, and an exact zero.
    for (double& value : values) value = std::ldexp(value, trial.random().uniform(-900, 900));
    if (n > 0) values[n / 2] = 0.0;
  }
  return values;
}

void judge_sqrt(Trial& trial, Memory memory) {
  const int n = trial.number("n");
  const auto in = trial.input("in", make_input(trial, n), memory);
  const auto out = trial.output<double>("out", n, memory);

  trial.call(in, out, n);

  // sqrt is correctly rounded on both sides. This also admits pow(x, 0.5), which CUDA bounds by
  // 2 units in the last place, with half a unit for the reference. sqrtf is 2^27 times further off.
  constexpr double relative_tolerance = 2.5 * 0x1p-52;
  trial.expect_close(out, [&](std::size_t i) {
    const double root = std::sqrt(in[i]);
    return Close{root, relative_tolerance * root};
  });

  // Made beforehand, as the GPU's arrays are: the first touch of new memory is slow.
  std::vector<double> roots(n);
  trial.cpu_version([&] {
    for (int i = 0; i < n; ++i) roots[i] = std::sqrt(in[i]);
    return roots.data();
  });
}

}  // namespace

GPULAB_JUDGE(vector_sqrt, trial) { judge_sqrt(trial, Memory::device); }

GPULAB_JUDGE(vector_sqrt_host, trial) { judge_sqrt(trial, Memory::host); }
