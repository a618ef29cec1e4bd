// No clang-tidy: it is built as part of a lab.
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "matrix.h"

Matrix read_matrix(const char* file) {
  std::ifstream in(file);
  Matrix matrix;
  in >> matrix.rows >> matrix.columns;
  matrix.values.resize(matrix.rows * matrix.columns);
  for (float& value : matrix.values) in >> value;
  if (in) return matrix;
  std::fprintf(stderr, "cannot read a matrix from %s\n", file);
  std::exit(EXIT_FAILURE);
}

void print_matrix(const Matrix& matrix) {
  std::printf("%d %d\n", matrix.rows, matrix.columns);
  for (int row = 0; row < matrix.rows; ++row) {
    for (int column = 0; column < matrix.columns; ++column) {
      std::printf("%f ", matrix.values[row * matrix.columns + column]);
    }
    std::printf("\n");
  }
}
