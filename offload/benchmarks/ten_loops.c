// Ten loops that can all become kernels. Some are worth it, some are not, and some only because a
// neighbour has their data on the device already. It keeps no state between runs of main.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const int n = 1 << 16, few = 48, rounds = 6;
  double* wave = malloc(n * sizeof(double));
  double* damped = malloc(n * sizeof(double));
  double* smooth = malloc(n * sizeof(double));
  float* samples = malloc(8 * n * sizeof(float));
  double* weights = malloc(few * sizeof(double));
  double* table = malloc(few * sizeof(double));
  double energy = 0, peak = 0, trace = 0;

  for (int i = 0; i < n; i++) wave[i] = i % 100 * 0.01;
  for (int i = 0; i < few; i++) weights[i] = 1.0 / (i + 1);
  for (int round = 0; round < rounds; round++) {
    for (int i = 0; i < n; i++) damped[i] = sin(wave[i] + round) * exp(-wave[i]);
    for (int i = 1; i < n - 1; i++) smooth[i] = (damped[i - 1] + damped[i] + damped[i + 1]) / 3;
    for (int i = 1; i < n - 1; i++) wave[i] = 0.5 * (wave[i] + smooth[i]);
    for (int i = 0; i < n; i++) energy += log(1 + wave[i] * wave[i]);

    for (int i = 0; i < 8 * n; i += 16) samples[i] = round + i % 5;
    for (int i = 0; i < 8 * n; i += 4096) samples[i] += trace > 0 ? samples[i / 2] : 0;
    trace += samples[4096];

    for (int pass = 0; pass < 20; pass++) {
      for (int i = 0; i < few; i++) table[i] = weights[i] * (pass + round);
      trace += table[pass];
      for (int i = 0; i < few; i++) weights[i] = 0.999 * weights[i] + 1e-4;
      weights[pass] += 1e-3;
    }
  }
  for (int i = 0; i < n; i++) peak = fmax(peak, wave[i]);

  printf("%.6f %.6f %.6f\n", energy, peak, trace);
  free(wave);
  free(damped);
  free(smooth);
  free(samples);
  free(weights);
  free(table);
  return 0;
}
