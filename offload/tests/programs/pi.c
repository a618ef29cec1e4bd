#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  long steps = argc > 1 ? atol(argv[1]) : 100000;
  double x, sum = 0.0, width = 1.0 / steps;
  long i;
  for (i = 0; i < steps; i++) {  // reduction
    x = (i + 0.5) * width;
    sum += 4.0 / (1.0 + x * x);
  }
  printf("%.12f\n", sum * width);
  return 0;
}
