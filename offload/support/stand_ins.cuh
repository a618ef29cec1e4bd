// What a kernel uses in place of parts of the standard library, which it may not call.
namespace gpu {

template <typename T>
__host__ __device__ T smaller(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
__host__ __device__ T larger(T a, T b) {
  return a < b ? b : a;
}

template <auto get_limit>
constexpr auto limit = get_limit();

template <typename T>
struct Elements {
  T* first;
  unsigned long count;

  __device__ T* begin() const { return first; }
  __device__ T* end() const { return first + count; }
};

template <typename T>
__device__ Elements<T> elements_of(T* first, unsigned long count) {
  return {first, count};
}

}  // namespace gpu
