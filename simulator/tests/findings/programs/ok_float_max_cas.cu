// kind: none
// A float maximum is built from an atomicCAS loop whose first guess is a plain read; a stale guess
// only costs another round.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__device__ void raise_to(float* target, float value) {
  int* word = reinterpret_cast<int*>(target);
  int guess = *word;
  while (__int_as_float(guess) < value) {
    int found = atomicCAS(word, guess, __float_as_int(value));
    if (found == guess) break;
    guess = found;
  }
}

__global__ void warmest(const float* temp, float* best, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) raise_to(best, temp[i]);
}

int main() {
  const int n = 1000;
  std::vector<float> temp(n);
  float best = -1e30f, want = best;
  for (int i = 0; i < n; ++i) {
    temp[i] = 0.125f * (i * 389 % 1009) - 70.0f;
    if (temp[i] > want) want = temp[i];
  }
  float *d_temp, *d_best;
  cudaMalloc(&d_temp, n * sizeof(float));
  cudaMalloc(&d_best, sizeof(float));
  cudaMemcpy(d_temp, temp.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(d_best, &best, sizeof(float), cudaMemcpyHostToDevice);
  warmest<<<(n + 127) / 128, 128>>>(d_temp, d_best, n);
  cudaMemcpy(&best, d_best, sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(d_temp);
  cudaFree(d_best);
  bool good = best == want;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
