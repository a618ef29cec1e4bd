// kind: race
// Many threads increment the same global histogram bin with a plain read-modify-write.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void tally(const int* vote, int* count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int bin = vote[i];
#ifdef FIXED
  atomicAdd(&count[bin], 1);
#else
  count[bin] += 1;  // <-- here
#endif
}

int main() {
  const int n = 1000, bins = 12;
  std::vector<int> vote(n), count(bins, -1), want(bins, 0);
  for (int i = 0; i < n; ++i) {
    vote[i] = (i * 5 + i / 7) % bins;
    want[vote[i]] += 1;
  }
  int *d_vote, *d_count;
  cudaMalloc(&d_vote, n * sizeof(int));
  cudaMalloc(&d_count, bins * sizeof(int));
  cudaMemcpy(d_vote, vote.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(d_count, 0, bins * sizeof(int));
  tally<<<(n + 127) / 128, 128>>>(d_vote, d_count, n);
  cudaMemcpy(count.data(), d_count, bins * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_vote);
  cudaFree(d_count);
  bool good = count == want;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
