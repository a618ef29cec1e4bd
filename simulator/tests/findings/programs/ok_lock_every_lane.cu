// kind: none
// Every lane of every warp contends for one fenced spin lock, which is correct with independent
// thread scheduling (sm_70 and later).
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void join_queue(int* lock, int* length, int* queue) {
  int me = blockIdx.x * blockDim.x + threadIdx.x;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  int place = *length;
  queue[place] = me;
  *length = place + 1;
  __threadfence();
  atomicExch(lock, 0);
}

int main() {
  const int n = 128;
  std::vector<int> queue(n, -1), seen(n, 0);
  int length = -1, *d_lock, *d_length, *d_queue;
  cudaMalloc(&d_lock, sizeof(int));
  cudaMalloc(&d_length, sizeof(int));
  cudaMalloc(&d_queue, n * sizeof(int));
  cudaMemset(d_lock, 0, sizeof(int));
  cudaMemset(d_length, 0, sizeof(int));
  join_queue<<<n / 64, 64>>>(d_lock, d_length, d_queue);
  cudaMemcpy(&length, d_length, sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(queue.data(), d_queue, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_lock);
  cudaFree(d_length);
  cudaFree(d_queue);
  bool good = length == n;
  for (int who : queue) good &= who >= 0 && who < n && seen[who]++ == 0;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
