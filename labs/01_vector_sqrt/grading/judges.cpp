// Lab 01: test data and the CPU reference.
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "autograder/judge/judge.hpp"

namespace {

using gpulab::judge::Array;
using gpulab::judge::Close;
using gpulab::judge::Memory;
using gpulab::judge::to_text;
using gpulab::judge::Trial;

constexpr int cuda_success = 0;
constexpr int cuda_error_invalid_value = 1;
constexpr int cuda_error_memory_allocation = 2;
constexpr int cuda_error_launch_out_of_resources = 701;

std::vector<double> make_input(Trial& trial, int n) {
  std::vector<double> values = trial.random().values<double>(n, 2.0, 1e6);
  if (trial.word("data") == "wide") {  // Far beyond the range of a float, and an exact zero.
    for (double& value : values) value = std::ldexp(value, trial.random().uniform(-900, 900));
    if (n > 0) values[n / 2] = 0.0;
  }
  return values;
}

void expect_roots(Trial& trial, const Array<double>& in, const Array<double>& out) {
  // sqrt is correctly rounded on both sides. This also admits pow(x, 0.5), which CUDA bounds by
  // 2 units in the last place, with half a unit for the reference. sqrtf is far outside it.
  constexpr double relative_tolerance = 2.5 * 0x1p-52;
  trial.expect_close(out, [&](std::size_t i) {
    const double root = std::sqrt(in[i]);
    return Close{root, relative_tolerance * root};
  });
}

}  // namespace

GPULAB_JUDGE(vector_sqrt, trial) {
  const int n = trial.number("n");
  const auto in = trial.input("in", make_input(trial, n));
  const auto out = trial.output<double>("out", n);

  trial.call(in, out, n);

  expect_roots(trial, in, out);

  // Made beforehand, as the GPU's arrays are: the first touch of new memory is slow.
  std::vector<double> roots(n);
  trial.cpu_version([&] {
    for (int i = 0; i < n; ++i) roots[i] = std::sqrt(in[i]);
    return roots.data();
  });
}

GPULAB_JUDGE(vector_sqrt_host, trial) {
  const int n = trial.number("n");
  const auto in = trial.input("in", make_input(trial, n), Memory::host);
  const auto out = trial.output<double>("out", n, Memory::host);
  if (!trial.word("failing_malloc").empty()) trial.fail_allocation(trial.number("failing_malloc"));
  if (!trial.word("failing_copy").empty()) trial.fail_copy(trial.number("failing_copy"));
  const bool launch_fails = !trial.word("failing_launch").empty();
  if (launch_fails) trial.fail_launch(trial.number("failing_launch"));

  const int error = trial.call<int>(in, out, n);

  // An answer that works in one device array never makes a second allocation.
  if (trial.allocation_failed()) {
    trial.expect(
        error == cuda_error_memory_allocation,
        "cudaMalloc failed, so expected cudaErrorMemoryAllocation (2) to be returned, got " +
            to_text(error));
  } else if (trial.launch_or_copy_failed() && launch_fails) {
    trial.expect(
        error == cuda_error_launch_out_of_resources,
        "the launch failed, so expected cudaErrorLaunchOutOfResources (701) to be returned, "
        "got " +
            to_text(error));
  } else if (trial.launch_or_copy_failed()) {
    trial.expect(error == cuda_error_invalid_value,
                 "a copy failed, so expected cudaErrorInvalidValue (1) to be returned, got " +
                     to_text(error));
  } else {
    trial.expect(error == cuda_success,
                 "expected cudaSuccess (0) to be returned, got " + to_text(error));
    expect_roots(trial, in, out);
  }
}
