// Ranges that are empty, unsigned, backwards or strided, and accesses that conditions keep inside.
#include <stdio.h>
#include <stdlib.h>

static void smooth(const int* in, int* out, int n) {
  for (int i = 0; i < n; i++)  // map
    out[i] = (i > 0 ? in[i - 1] : 0) + in[i] + (i + 1 < n ? in[i + 1] : 0);
}

static void ring(const int* in, int* out, int n) {
  for (int i = 0; i < n; i++) out[i] = in[i] + in[(i + 1) % n] - in[(i + n - 1) % n];  // map
}

static void differences(const int* in, int* out, unsigned n) {
  for (unsigned i = 0; i < n; i++) {  // map
    if (i == 0 || i == n - 1) {
      out[i] = in[i];
    } else {
      out[i] = in[i + 1] - in[i - 1];
    }
  }
}

int main(void) {
  int n = 300, i, last = -1, smallest = 1000;
  int *a = malloc(n * sizeof(int)), *b = malloc(n * sizeof(int));
  long count = 0;
  double product = 1;
  for (i = n - 1; i >= 0; i--) a[i] = b[i] = i * 7 % 23;  // map
  printf("%d\n", i);
  smooth(a, b, n);
  smooth(b, a, 1);
  ring(b, a, n);
  differences(a, b, n);
  differences(b, a, 0);
  for (i = 3; i <= 290; i += 7) {  // map
    last = a[i] + 1;
    b[i] = last;
  }
  printf("%d %d\n", i, last);
  for (i = n; i < 5; i++) a[i] = 0;  // map
  printf("%d\n", i);
  for (size_t k = n; k > 0; k--) a[k - 1] += b[abs(a[k - 1]) % n];  // map
  for (int k = 1; k < n - 1; k += 2) a[k] = a[k - 1] + a[k + 1];    // map
  for (int k = 0; k != n; ++k) {                                    // reduction
    if (a[k] % 2 == 0) continue;
    count++;
    if (a[k] < smallest) smallest = a[k];
    product *= 1 + 1.0 / (k + 1);
  }
  printf("%ld %d %.9f\n", count, smallest, product);
  for (int k = 0; k < n; k++) printf("%d %d\n", a[k], b[k]);  // no: prints
  return 0;
}
