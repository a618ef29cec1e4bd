#include <algorithm>
#include <cstdio>
#include <cstdlib>

// Variables that only a loop used are left unused when it moves into a kernel.
#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used

#define CUDA_CHECK(call) gpu::check((call), __LINE__)

namespace gpu {

inline void check(cudaError_t error, int line) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error at line %d: %s\n", line, cudaGetErrorString(error));
  std::exit(EXIT_FAILURE);
}

// One thread for each iteration, up to a limit. Past it, each thread takes several.
inline int blocks_for(long count, int block_size, long most = 1 << 16) {
  return (int)std::min((count + block_size - 1) / block_size, most);
}

}  // namespace gpu
