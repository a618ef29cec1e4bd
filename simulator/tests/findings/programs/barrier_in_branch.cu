// kind: barrier
// The __syncthreads of each reduction step sits inside a branch that only some threads take, while
// the others wait at a later one.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

constexpr int N = 128;

__global__ void sum_of_others(const int* in, int* out) {
  __shared__ int part[N];
  int t = threadIdx.x, mine = in[t];
  part[t] = mine;
  __syncthreads();
  for (int half = N / 2; half > 0; half /= 2) {
#ifdef FIXED
    if (t < half) part[t] += part[t + half];
    __syncthreads();
#else
    if (t < half) {  // <-- here
      part[t] += part[t + half];
      __syncthreads();  // <-- here
    }
#endif
  }
  __syncthreads();  // <-- here
  out[t] = part[0] - mine;
}

int main() {
  std::vector<int> in(N), out(N, -1);
  int total = 0;
  for (int i = 0; i < N; ++i) {
    in[i] = 1 + i % 10;
    total += in[i];
  }
  int *d_in, *d_out;
  cudaMalloc(&d_in, N * sizeof(int));
  cudaMalloc(&d_out, N * sizeof(int));
  cudaMemcpy(d_in, in.data(), N * sizeof(int), cudaMemcpyHostToDevice);
  sum_of_others<<<1, N>>>(d_in, d_out);
  cudaMemcpy(out.data(), d_out, N * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_out);
  bool good = true;
  for (int i = 0; i < N; ++i) good &= out[i] == total - in[i];
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
