// A naive product of two matrices. The argument is their size.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 64;
  float* a = malloc(sizeof(float) * n * n);
  float* b = malloc(sizeof(float) * n * n);
  float* c = malloc(sizeof(float) * n * n);
  // One number leads to the next, so the CPU makes them and they must be copied.
  unsigned state = 1;
  for (int i = 0; i < n * n; i++) {
    state = state * 1664525 + 1013904223;
    a[i] = (state >> 24) / 256.0f;
    b[i] = (state >> 16 & 255) / 256.0f;
  }

  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }

  // And this brings all of the product back.
  double blend = 0;
  for (int i = 0; i < n * n; i++) blend = 0.999 * blend + c[i];
  printf("%.2f %.4f\n", blend, c[n + 2]);
  free(a);
  free(b);
  free(c);
  return 0;
}
