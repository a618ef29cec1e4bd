// nvcc also offers min and max to host code, and clang does not.
#pragma once

template <typename A, typename B>
__host__ auto min(A a, B b) {
  return b < a ? b : a;
}

template <typename A, typename B>
__host__ auto max(A a, B b) {
  return a < b ? b : a;
}
