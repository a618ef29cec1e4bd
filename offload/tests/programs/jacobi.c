#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 40
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static double sweep(const double* old, double* new, int n) {
  double change = 0;
  for (int i = 1; i < n - 1; i++)      // reduction
    for (int j = 1; j < n - 1; j++) {  // reduction
      int at = i * n + j;
      new[at] = 0.25 * (old[at - n] + old[at + n] + old[at - 1] + old[at + 1]);
      change = MAX(change, fabs(new[at] - old[at]));
    }
  return change;
}

int main(void) {
  double* u = calloc(N * N, sizeof(double));
  double* v = calloc(N * N, sizeof(double));
  for (int j = 0; j < N; j++) u[j] = v[j] = 100;  // map
  for (int t = 0; t < 50; t++) {                  // no:
    double change = sweep(u, v, N);
    double* swap = u;
    u = v;
    v = swap;
    u[N / 2 * N + N / 2] += 1;
    if (t % 20 == 0) printf("%d %.8f %.8f\n", t, change, u[N + 5]);
    if (change < 1e-9) break;
  }
  printf("%.8f\n", u[5 * N + 7]);
  free(u);
  free(v);
  return 0;
}
