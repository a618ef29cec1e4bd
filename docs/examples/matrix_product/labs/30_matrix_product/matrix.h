#pragma once

#include <vector>

struct Matrix {
  int rows = 0;
  int columns = 0;
  std::vector<float> values;  // Row by row.
};

// Given. A file holds the numbers of rows and columns, and then one line for each row.
Matrix read_matrix(const char* file);
void print_matrix(const Matrix& matrix);

// Yours. a.columns equals b.rows.
Matrix multiply(const Matrix& a, const Matrix& b);
