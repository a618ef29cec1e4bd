// kind: race
// Each scan step reads a shared slot that its owner overwrites in the same step.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

constexpr int N = 256;

__global__ void running_total(const int* in, int* out) {
  __shared__ int part[N];
  int t = threadIdx.x;
  part[t] = in[t];
  __syncthreads();
  for (int gap = 1; gap < N; gap *= 2) {
#ifdef FIXED
    int earlier = t >= gap ? part[t - gap] : 0;
    __syncthreads();
    part[t] += earlier;
#else
    if (t >= gap) part[t] += part[t - gap];  // <-- here
#endif
    __syncthreads();
  }
  out[t] = part[t];
}

int main() {
  std::vector<int> in(N), out(N, -1);
  for (int i = 0; i < N; ++i) in[i] = 1 + i % 9;
  int *d_in, *d_out;
  cudaMalloc(&d_in, N * sizeof(int));
  cudaMalloc(&d_out, N * sizeof(int));
  cudaMemcpy(d_in, in.data(), N * sizeof(int), cudaMemcpyHostToDevice);
  running_total<<<1, N>>>(d_in, d_out);
  cudaMemcpy(out.data(), d_out, N * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_out);
  bool good = true;
  for (int i = 0, sum = 0; i < N; ++i) {
    sum += in[i];
    good &= out[i] == sum;
  }
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
