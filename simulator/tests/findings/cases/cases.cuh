// Lets one file hold many cases. Run one with: PROGRAM NAME [fixed]
//
//   MISTAKE(name, "kind", blocks, threads) { a kernel's body, which is correct if `Fixed` }
//   CORRECT(name, blocks, threads) { a kernel's body that is easy to flag wrongly }
//   HOST_MISTAKE(name, "kind") { host code }      HOST_CORRECT(name) { host code }
//
// A kernel gets `data` and `out`, each of `size` ints that start as 0. Its `t` is threadIdx.x and
// its `i` is the thread's number in the grid.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int size = 1024;
constexpr size_t bytes = size * sizeof(int);
constexpr unsigned all_lanes = 0xffffffff;

inline int* allocate(size_t count = bytes) {
  int* pointer = nullptr;
  cudaMalloc(&pointer, count);
  return pointer;
}

inline int* zeros(size_t count = bytes) {
  int* const pointer = allocate(count);
  cudaMemset(pointer, 0, count);
  return pointer;
}

struct Case {
  Case(const char* case_name, void (*faulty_form)(), void (*fixed_form)())
      : name(case_name), faulty(faulty_form), fixed(fixed_form), previous(last) {
    last = this;
  }

  const char* name;
  void (*faulty)();
  void (*fixed)();
  const Case* previous;
  static inline const Case* last = nullptr;
};

#define HOST_MISTAKE(name, kind)                          \
  template <bool Fixed>                                   \
  void name();                                            \
  const Case name##_case(#name, name<false>, name<true>); \
  template <bool Fixed>                                   \
  void name()

#define MISTAKE(name, kind, blocks, threads)                                                \
  template <bool Fixed>                                                                     \
  __device__ __forceinline__ void name##_body(int* data, int* out, int t, int i);           \
  template <bool Fixed>                                                                     \
  __global__ void name##_kernel(int* data, int* out) {                                      \
    name##_body<Fixed>(data, out, threadIdx.x, blockIdx.x * blockDim.x + threadIdx.x);      \
  }                                                                                         \
  HOST_MISTAKE(name, kind) { name##_kernel<Fixed><<<blocks, threads>>>(zeros(), zeros()); } \
  template <bool Fixed>                                                                     \
  __device__ __forceinline__ void name##_body(int* data, int* out, int t, int i)

#define HOST_CORRECT(name) HOST_MISTAKE(name, "none")
#define CORRECT(name, blocks, threads) MISTAKE(name, "none", blocks, threads)

int main(int argc, char** argv) {
  for (const Case* each = Case::last; each != nullptr && argc > 1; each = each->previous) {
    if (std::strcmp(each->name, argv[1]) != 0) continue;
    (argc > 2 && std::strcmp(argv[2], "fixed") == 0 ? each->fixed : each->faulty)();
    std::puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "failed");
    return 0;
  }
  std::puts("no such case");
  return 2;
}
