// Lab 04: test data and the CPU reference.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "autograder/judge/judge.hpp"

namespace {

using gpulab::judge::Close;

/// One row of C = A B, summed in the precision of `Sum`. The inner loop becomes vector code.
template <typename Sum>
void multiply_row(std::span<const float> a_row, std::span<const float> b, std::span<Sum> c_row) {
  const std::size_t n = c_row.size();
  std::ranges::fill(c_row, Sum{0});
  for (std::size_t i = 0; i < a_row.size(); ++i) {
    const Sum factor = a_row[i];
    for (std::size_t col = 0; col < n; ++col) c_row[col] += factor * b[i * n + col];
  }
}

template <typename Sum>
void multiply(std::span<const float> a, std::span<const float> b, std::vector<Sum>& c,
              std::size_t m, std::size_t n, std::size_t k) {
  for (std::size_t row = 0; row < m; ++row) {
    multiply_row(a.subspan(row * k, k), b, std::span(c).subspan(row * n, n));
  }
}

/// The Euclidean lengths of `count` vectors, where element i of `matrix` is part of `vector_of(i)`.
template <typename VectorOf>
std::vector<double> lengths(std::span<const float> matrix, std::size_t count, VectorOf vector_of) {
  std::vector<double> result(count);
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    result[vector_of(i)] += double{matrix[i]} * matrix[i];
  }
  for (double& length : result) length = std::sqrt(length);
  return result;
}

}  // namespace

GPULAB_JUDGE(matmul, trial) {
  const std::size_t m = trial.number("m");
  const std::size_t n = trial.number("n");
  const std::size_t k = trial.number("k");
  const auto a = trial.input("a", trial.random().values<float>(m * k, -1.0F, 1.0F));
  const auto b = trial.input("b", trial.random().values<float>(k * n, -1.0F, 1.0F));
  const auto c = trial.output<float>("c", m * n).with_columns(n);

  trial.call(a, b, c, static_cast<int>(m), static_cast<int>(n), static_cast<int>(k));

  std::vector<double> exact(m * n);
  multiply(a.original(), b.original(), exact, m, n, k);

  // Summed in any order, with or without fused multiply-adds, a float dot product of k terms is off
  // by at most gamma * sum |a b|, and that sum is at most the product of the vectors' lengths.
  const double roundings = static_cast<double>(k) * 0x1p-24;
  const double gamma = roundings / (1 - roundings);
  const auto row_lengths = lengths(a.original(), m, [&](std::size_t i) { return i / k; });
  const auto col_lengths = lengths(b.original(), n, [&](std::size_t i) { return i % n; });
  trial.expect_close(c, [&](std::size_t i) {
    return Close{exact[i], gamma * row_lengths[i / n] * col_lengths[i % n]};
  });

  // Made beforehand, as the GPU's arrays are: the first touch of new memory is slow.
  std::vector<float> product(m * n);
  trial.cpu_version([&] {
    multiply(a.original(), b.original(), product, m, n, k);
    return product.data();
  });
}
