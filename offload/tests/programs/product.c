#include <stdio.h>
#include <stdlib.h>

#define AT(row, column) ((row) * n + (column))

static void multiply(int n, const double* a, const double* b, double* c) {
  for (int i = 0; i < n; i++) {    // map
    for (int j = 0; j < n; j++) {  // map
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[AT(i, k)] * b[AT(k, j)];  // no: each thread
      c[AT(i, j)] = sum;
    }
  }
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 33;
  double* a = malloc(sizeof(double) * n * n);
  double* b = malloc(sizeof(double) * n * n);
  double* c = malloc(sizeof(double) * n * n);
  for (int i = 0; i < n * n; i++) {  // no: rand
    a[i] = rand() % 100 / 100.0;
    b[i] = 1 - a[i];
  }
  multiply(n, a, b, c);
  double total = 0;
  for (int i = 0; i < n * n; i++) total += c[i] * (i % 7);  // reduction
  printf("%.6f %.6f\n", total, c[n + 2]);
  free(a);
  free(b);
  free(c);
  return 0;
}
