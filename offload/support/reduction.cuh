// A reduction has three stages: each thread gathers its own iterations, each block combines its
// threads, and the host combines the blocks.
namespace gpu {

constexpr int most_reducing_blocks = 1024;

enum Operation { add, multiply, take_minimum, take_maximum };

template <typename T>
__host__ __device__ T combine(T a, T b, Operation operation) {
  if (operation == add) return a + b;
  if (operation == multiply) return a * b;
  const bool is_better = operation == take_minimum ? b < a : b > a;
  return is_better || a != a ? b : a;  // Only NaN differs from itself.
}

// All threads of a block call this. Their number must be a power of two.
template <typename T>
__device__ void reduce_block(T value, Operation operation, T* block_results) {
  __shared__ T values[1024];
  values[threadIdx.x] = value;
  for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
    __syncthreads();  // The values of the round before are all there.
    if (threadIdx.x % (2 * gap) == 0) {
      values[threadIdx.x] = combine(values[threadIdx.x], values[threadIdx.x + gap], operation);
    }
  }
  if (threadIdx.x == 0) block_results[blockIdx.x] = values[0];
  __syncthreads();  // The next reduction may use `values` again.
}

template <typename T>
void reduce_on_host(T& total, Operation operation, T (&block_results)[most_reducing_blocks],
                    int blocks) {
  T values[most_reducing_blocks];
  CUDA_CHECK(cudaMemcpyFromSymbol(values, block_results, blocks * sizeof(T)));
  for (int i = 0; i < blocks; ++i) total = combine(total, values[i], operation);
}

}  // namespace gpu
