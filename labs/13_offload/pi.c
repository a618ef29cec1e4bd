// Lab 13: pi is the area under 4 / (1 + x²) from 0 to 1. The argument is the number of steps.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  const int steps = argc > 1 ? atoi(argv[1]) : 1000000;
  const double width = 1.0 / steps;
  double* middles = malloc(steps * sizeof(double));
  double* heights = malloc(steps * sizeof(double));
  if (steps < 1 || middles == NULL || heights == NULL) return 1;

  for (int i = 0; i < steps; i++) middles[i] = (i + 0.5) * width;
  for (int i = 0; i < steps; i++) heights[i] = 4.0 / (1.0 + middles[i] * middles[i]);
  double area = 0;
  for (int i = 0; i < steps; i++) area += heights[i] * width;

  printf("pi is about %.12f\n", area);
  free(middles);
  free(heights);
  return 0;
}
