// Lab 13: the circle y = √(1 - x²) is pi / 6 long from 0 to 1/2. Here it is measured in two ways.
#include <math.h>
#include <stdio.h>

#define STEPS 100000

static double heights[STEPS + 1];

static double height_at(double x) { return sqrt(1.0 - x * x); }

int main(void) {
  const double width = 0.5 / STEPS;

  double with_array = 0;
  for (int i = 0; i <= STEPS; i++) heights[i] = height_at(i * width);
  for (int i = 0; i < STEPS; i++) with_array += hypot(width, heights[i + 1] - heights[i]);

  double fused = 0;
  double left = height_at(0);
  for (int i = 0; i < STEPS; i++) {
    const double right = height_at((i + 1) * width);
    fused += hypot(width, right - left);
    left = right;
  }

  printf("pi is about %.10f or %.10f\n", 6 * with_array, 6 * fused);
  return 0;
}
