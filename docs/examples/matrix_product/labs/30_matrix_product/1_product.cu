// No clang-tidy: it is built as part of a lab.
#include "common/lab.cuh"
#include "matrix.h"

Matrix multiply(const Matrix& a, const Matrix& b) {
  // Copy both to the device, launch a kernel, and copy the product back.
  LAB_TODO("30.1");
  return {};
}
