// Only the run can tell whether these loops are independent.
#include <stdio.h>
#include <stdlib.h>

static double gain = 2;

static void shift(double* to, const double* from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;  // map
}

static void amplify(double* x, int n) {
  for (int i = 0; i < n; i++) x[i] = x[i] * gain + 1;  // map
}

static void total(const double* x, int n, double* result) {
  for (int i = 0; i < n; i++) *result += x[i];  // reduction
}

static void fill(double* x, int rows, int columns, int pitch) {
  for (int i = 0; i < rows; i++)                                 // map
    for (int j = 0; j < columns; j++) x[i * pitch + j] = i - j;  // map
}

static void gather(double* to, const double* from, const int* index, int n) {
  for (int i = 0; i < n; i++) to[i] = from[index[i]];  // no: how much of `from`
}

int main(void) {
  double* a = calloc(200, sizeof *a);
  int index[2] = {5, 3};
  double sum = 0;
  shift(a + 100, a, 100);
  shift(a + 1, a, 150);
  shift(a, a + 120, 80);
  amplify(a, 200);
  amplify(&gain, 1);
  amplify(a, 10);
  total(a, 200, &sum);
  total(a, 20, &a[10]);
  fill(a + 50, 5, 6, 8);
  fill(a + 120, 5, 6, 4);
  gather(a, a + 60, index, 2);
  for (int i = 0; i < 200; i++) printf("%g\n", a[i]);  // no: prints
  printf("%g %g\n", sum, gain);
  union {
    int whole[64];
    short halves[128];
  } both = {{0}};
  int* whole = both.whole;
  for (int i = 0; i < 64; i++) whole[i] = i + 1;                    // map
  for (int i = 0; i < 64; i++) both.whole[i] = both.halves[i] + 5;  // no: union
  printf("%d %d\n", both.whole[10], both.halves[126]);
  free(a);
  return 0;
}
