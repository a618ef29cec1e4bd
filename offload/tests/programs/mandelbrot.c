// Whole numbers that hang on the last bit of a product.
#include <stdio.h>

static unsigned char image[48][64];

static int escape(float a, float b) {
  float x = 0, y = 0;
  int steps = 0;
  while (x * x + y * y < 4 && steps < 250) {  // no: each thread
    const float next = x * x - y * y + a;
    y = 2 * x * y + b;
    x = next;
    steps++;
  }
  return steps;
}

int main(void) {
  int row, column;
  long total = 0;
  for (row = 0; row < 48; row++)             // map
    for (column = 0; column < 64; column++)  // map
      image[row][column] = escape(-0.76f + column * 0.0003f, 0.1f + row * 0.0003f);
  for (row = 0; row < 48; row++)                                          // reduction
    for (column = 0; column < 64; column++) total += image[row][column];  // reduction
  printf("%ld\n", total);
  return 0;
}
