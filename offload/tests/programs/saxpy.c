#include <stdio.h>
#include <stdlib.h>

static void saxpy(size_t n, float a, const float* restrict x, float* restrict y) {
  for (size_t i = 0; i < n; i++) y[i] = a * x[i] + y[i];  // map
}

int main(void) {
  int n = 1000;
  float* x = malloc(n * sizeof *x);
  float* y = malloc(n * sizeof *y);
  for (int i = 0; i < n; i++) {  // map
    x[i] = i * 0.5f;
    y[i] = 1;
  }
  saxpy(n, 2, x, y);
  saxpy(0, 2, NULL, NULL);
  printf("%g %g\n", y[1], y[n - 1]);
  free(x);
  free(y);
}
