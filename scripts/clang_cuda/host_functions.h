// What nvcc offers and clang 14 does not: min and max in host code, loads that choose a cache, and
// the maximum of a warp.
#pragma once

template <typename A, typename B>
__host__ auto min(A a, B b) {
  return b < a ? b : a;
}

template <typename A, typename B>
__host__ auto max(A a, B b) {
  return a < b ? b : a;
}

template <typename T>
__device__ T __ldca(const T* address);  // NOLINT(readability-identifier-naming)

template <typename T>
__device__ T __ldcg(const T* address);  // NOLINT(readability-identifier-naming)

template <typename T>
__device__ T __reduce_max_sync(unsigned mask, T value);  // NOLINT(readability-identifier-naming)
