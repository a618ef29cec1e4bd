// Runs a program's probes on all operands and prints a line for each, with tabs between fields:
//   exact:       NAME  DIGEST
//   approximate: NAME  RELATIVE_BOUND  ABSOLUTE_BOUND  VALUES
// With the argument `all` it prints every result instead, to find what changed a digest.
#pragma once

#include <cinttypes>
#include <cstdio>

#include "operands.cuh"

constexpr int most_probes = 768;
constexpr int name_bytes = 96;
constexpr int block_threads = 128;

struct Result {
  const char* name;
  uint64_t value;
};

struct Probes {
  Result* next;

  __device__ void exact(const char* name, uint64_t value) {
    *next = {name, value};
    next += thread_count;
  }
  __device__ void approximate(const char* name_and_bounds, double value) {
    exact(name_and_bounds, __double_as_longlong(value));
  }
};

/// Each program defines this.
__device__ void probe(Probes& out, const Operands& in);

/// Which NaN an fp64 operation gives depends on the order in which ptxas puts its operands.
__device__ inline uint64_t any_nan(uint64_t bits) {
  return bits << 1 > 0x7FFULL << 53 ? ~0ULL : bits;
}

__device__ inline uint64_t mix(uint64_t a, uint64_t b) { return a * 0x9E3779B97F4A7C15 + b; }

// The macros name kinds of operand by the fields of Operands.
#define REGISTER_i16 "h"
#define REGISTER_f16 "h"
#define REGISTER_bf16 "h"
#define REGISTER_i32 "r"
#define REGISTER_f32 "r"
#define REGISTER_f16x2 "r"
#define REGISTER_bf16x2 "r"
#define REGISTER_count "r"
#define REGISTER_tame "r"
#define REGISTER_i64 "l"
#define REGISTER_f64 "l"
#define IN(kind, index) REGISTER_##kind(in.kind[index])

/// `code` writes %0, of kind D.
#define PTX(name, D, code, ...)                                      \
  {                                                                  \
    auto d = in.D[0];                                                \
    asm volatile("{" code "}" : "=" REGISTER_##D(d) : __VA_ARGS__);  \
    out.exact(name, #D[0] == 'f' && sizeof d == 8 ? any_nan(d) : d); \
  }
#define OP1(op, D, A) PTX(op, D, op " %0, %1;", IN(A, 0))
#define OP2(op, D, A, B) PTX(op, D, op " %0, %1, %2;", IN(A, 0), IN(B, 1))
#define OP3(op, D, A, B, C) PTX(op, D, op " %0, %1, %2, %3;", IN(A, 0), IN(B, 1), IN(C, 2))
#define UNARY(op, T) OP1(op, T, T)
#define BINARY(op, T) OP2(op, T, T, T)
#define TERNARY(op, T) OP3(op, T, T, T, T)
#define PREDICATE(op, operands, ...) \
  PTX(op, i32, ".reg .pred p; " op " p, " operands "; selp.b32 %0, 1, 0, p;", __VA_ARGS__)
#define EXACT(...) out.exact(#__VA_ARGS__, __VA_ARGS__);
#define WITHIN(name, relative, absolute, value) \
  out.approximate(name "\t" #relative "\t" #absolute, value);

__global__ void run_probes(const Operands* operands, Result* results) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  Probes out{results + thread};
  const Operands in = operands[thread];
  probe(out, in);
}

__global__ void fetch_names(const Result* results, char* names) {
  const char* name = results[threadIdx.x * thread_count].name;
  for (int i = 0; name != nullptr && name[i] != 0 && i < name_bytes - 1; ++i) {
    names[threadIdx.x * name_bytes + i] = name[i];
  }
}

inline void print_probe(const char* name, const Result* results) {
  std::printf("%s\t", name);
  if (std::strchr(name, '\t') == nullptr) {
    uint64_t digest = 0;
    for (int i = 0; i < thread_count; ++i) {
      digest = (digest ^ results[i].value) * 0x9E3779B97F4A7C15 + 1;
      digest ^= digest >> 29;
    }
    std::printf("%016" PRIx64 "\n", digest);
    return;
  }
  for (int i = 0; i < edge_count + 12; ++i) {
    double value = 0;
    std::memcpy(&value, &results[i < edge_count ? i : edge_threads + i].value, sizeof value);
    std::printf(i == 0 ? "%a" : " %a", value);
  }
  std::printf("\n");
}

template <class T>
T* zeroed_on_device(std::size_t count) {
  T* array = nullptr;
  cudaMalloc(&array, count * sizeof(T));
  cudaMemset(array, 0, count * sizeof(T));
  return array;
}

int main(int argc, char** argv) {
  const std::vector<Operands> operands = make_operands();
  auto* device_operands = zeroed_on_device<Operands>(thread_count);
  auto* device_results = zeroed_on_device<Result>(most_probes * thread_count);
  auto* device_names = zeroed_on_device<char>(most_probes * name_bytes);
  cudaMemcpy(device_operands, operands.data(), thread_count * sizeof(Operands), cudaMemcpyDefault);
  run_probes<<<thread_count / block_threads, block_threads>>>(device_operands, device_results);
  fetch_names<<<1, most_probes>>>(device_results, device_names);

  static char names[most_probes][name_bytes];
  static Result results[most_probes][thread_count];
  cudaMemcpy(names, device_names, sizeof names, cudaMemcpyDefault);
  cudaMemcpy(results, device_results, sizeof results, cudaMemcpyDefault);
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
  const bool prints_all = argc > 1 && std::strcmp(argv[1], "all") == 0;
  for (int p = 0; p < most_probes && names[p][0] != 0; ++p) {
    if (!prints_all) print_probe(names[p], results[p]);
    for (int i = 0; prints_all && i < thread_count; ++i) {
      std::printf("%s\t%d\t%" PRIx64 "\n", names[p], i, results[p][i].value);
    }
  }
}
