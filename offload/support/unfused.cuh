// A GPU works out a * b + c with one rounding where a CPU makes two. Where a test or a whole number
// hangs on the result, a * b is written as times(a, b), which is never fused, so both decide alike.
namespace gpu {

template <typename A, typename B>
__host__ __device__ auto times(A a, B b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(a * b) == sizeof(float)) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#else
  return a * b;
#endif
}

}  // namespace gpu
