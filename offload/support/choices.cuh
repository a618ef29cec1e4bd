// std::min and std::max, which a kernel may not call.
namespace gpu {

template <typename T>
__host__ __device__ T smaller(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
__host__ __device__ T larger(T a, T b) {
  return a < b ? b : a;
}

}  // namespace gpu
