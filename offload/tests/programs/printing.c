// Side effects, and a program that looks at errno.
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double checked(double x) {
  if (x > 1e9) exit(3);
  return x;
}

static int first_large(const double* x, int n) {
  for (int i = 0; i < n; i++)  // no: `return`
    if (x[i] > 5) return i;
  return -1;
}

int main(void) {
  double x[20];
  long double wide = 0;
  volatile int seen = 0;
  int n = 0;
  for (int i = 0; i < 20; i++) x[i] = i - 3;            // map
  for (int i = 0; i < 3; i++) printf("%g\n", x[i]);     // no: prints
  for (int i = 0; i < 20; i++) x[i] += rand() % 2;      // no: rand
  for (int i = 0; i < 20; i++) x[i] = checked(x[i]);    // no: can end the program
  for (int i = 0; i < 20; i++) wide += x[i];            // no: long double
  for (int i = 0; i < 20; i++) x[i] += seen;            // no: volatile
  for (int i = 0; i < 20; i++) x[i] += sizeof x;        // no: another value
  for (double t = 0; t < 1; t += 0.25) x[5] += t;       // no: not a counted loop
  for (int i = 1; i < 20; i *= 2) x[i] += 1;            // no: constant step
  for (int i = 0; x[i] < 170; i++) x[i] += 1;           // no: not known when it starts
  while (n < 20) x[n++] -= 165;                         // no: while loop
  errno = 0;
  for (int i = 0; i < 20; i++) x[i] = sqrt(x[i]);  // no: errno
  printf("%d %d %Lg\n", errno == EDOM, first_large(x, 20), wide);
  return 0;
}
