// Host code that touches the arrays between kernels, in many ways.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { n = 128 };
static float a[n], b[n];

static void poke(void) { a[7] = -1; }
static float peek(const float* x) { return x[9]; }

static float scratch_total(float scale) {
  float scratch[n], total = 0;
  for (int i = 0; i < n; i++) scratch[i] = scale * a[i];  // map
  if (scale < 0) return scratch[3];
  for (int i = 0; i < n; i++) total += scratch[i];  // reduction
  return total;
}

static void farewell(void) { printf("%g\n", b[20]); }

int main(void) {
  atexit(farewell);
  float* alias = a + 5;
  for (int i = 0; i < n; i++) a[i] = i;  // map
  for (int t = 0; t < 6; t++) {          // no:
    for (int i = 0; i < n; i++) b[i] = a[i] + t;  // map
    if (t == 1) memcpy(a, b, sizeof a);
    if (t == 2) poke();
    if (t == 3)
      for (int i = 0; i < n; i++) a[i] += b[i];  // map
    else
      *alias += peek(b);
    switch (t) {
      case 4:
        for (int i = 0; i < n; i++) a[i] -= 1;  // map
        break;
      default:
        b[t] = 0;
    }
    float* heap = malloc(n * sizeof(float));
    for (int i = 0; i < n; i++) heap[i] = b[i] * 2;  // map
    printf("%g %g %g\n", heap[t], scratch_total(t - 2.0f), a[5]);
    free(heap);
    if (t == 5) goto done;
  }
done:
  for (int i = 0; i < n; i++) b[i] += a[i];  // map
  return 0;
}
