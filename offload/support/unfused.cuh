// A GPU works out a * b + c with one rounding where a CPU makes two. Where a test or a whole number
// hangs on the result, the product goes through this, so that both decide alike.
namespace gpu {

template <typename T>
__host__ __device__ T unfused(T product) {
#ifdef __CUDA_ARCH__
  return sizeof(T) == sizeof(float) ? __fmul_rn(product, 1) : __dmul_rn(product, 1);
#else
  return product;
#endif
}

}  // namespace gpu
