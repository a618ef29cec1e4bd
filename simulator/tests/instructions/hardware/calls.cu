// Arguments and results of every shape, calls through pointers, recursion and the device heap.
// No clang-tidy: clang 14 does not know __noinline__.
#include "probe.cuh"

struct Mixed {
  signed char tiny;
  short small;
  double real;
  unsigned char bytes[3];
  uint64_t large;
};

__noinline__ __device__ Mixed stir(Mixed in, signed char by, bool flag, float4 vector) {
  in.bytes[by & 1] += in.tiny;
  in.small = static_cast<short>(flag ? in.small * by : in.bytes[2]);
  in.large += __float_as_uint(vector.w) ^ __float_as_uint(vector.x);
  in.real = -in.real;
  return in;
}

__noinline__ __device__ char3 rotate(char3 in) { return {in.y, in.z, in.x}; }
__noinline__ __device__ short halve(short in) { return static_cast<short>(in / 2); }

__device__ uint32_t plus(uint32_t a, uint32_t b) { return a + b; }
__device__ uint32_t times(uint32_t a, uint32_t b) { return a * b; }
__device__ uint32_t euclid(uint32_t a, uint32_t b) { return b == 0 ? a : euclid(b, a % b); }
__device__ uint32_t (*operations[])(uint32_t, uint32_t) = {plus, times, euclid};

__device__ uint64_t fibonacci(int n, uint64_t seed) {
  return n < 2 ? seed + n : fibonacci(n - 1, seed) * 3 + fibonacci(n - 2, seed + 1);
}

__noinline__ __device__ uint32_t pong(int n, uint32_t value);
__noinline__ __device__ uint32_t ping(int n, uint32_t value) {
  return n == 0 ? value : pong(n - 1, value * 5) ^ value;
}
__noinline__ __device__ uint32_t pong(int n, uint32_t value) {
  return n == 0 ? ~value : ping(n - 1, value + 1) + (n % 3 == 0 ? pong(n - 1, n) : value);
}

/// Each level has an array of its own, which the next one changes.
__noinline__ __device__ uint32_t pass_down(int depth, uint32_t* above) {
  uint32_t own[3] = {above[0] + 1, above[1] * 3, above[2] ^ depth};
  above[depth % 3] += 7;
  const uint32_t below = depth == 0 ? 0 : pass_down(depth - 1, own);
  return below * 31 + own[below % 3];
}

struct Term {
  __device__ virtual ~Term() {}
  __device__ virtual uint32_t value() const = 0;
};

struct Number : Term {
  uint32_t number;
  __device__ explicit Number(uint32_t n) : number(n) {}
  __device__ uint32_t value() const override { return number; }
};

template <bool Multiplies>
struct Pair : Term {
  Term* left;
  Term* right;
  __device__ Pair(Term* a, Term* b) : left(a), right(b) {}
  __device__ ~Pair() override {
    delete left;
    delete right;
  }
  __device__ uint32_t value() const override {
    return Multiplies ? left->value() * right->value() : left->value() - right->value();
  }
};

__device__ Term* grow(int depth, uint32_t seed) {
  if (depth == 0 || seed % 5 == 0) return new Number(seed);
  Term* left = grow(depth - 1, seed / 3);
  Term* right = grow(depth - 1, seed * 7 + 1);
  if (seed % 2 == 0) return new Pair<true>(left, right);
  return new Pair<false>(left, right);
}

__noinline__ __device__ uint32_t choose(uint32_t which, uint32_t a) {
  // clang-format off
  switch (which) {
    case 0: return a + 1;
    case 1: a *= 3; [[fallthrough]];
    case 2: return a ^ 5;
    case 3: return __brev(a);
    case 4: return a / 7;
    case 5: return __popc(a);
    case 7: return a << 3;
    default: return 9;
  }
  // clang-format on
}

__device__ void probe(Probes& out, const Operands& in) {
  const uint32_t a = in.i32[0];
  const uint32_t b = in.i32[1];
  const auto byte = [&](int k) { return static_cast<signed char>(in.i16[k]); };
  const Mixed mixed = stir({byte(0), static_cast<short>(a), double(b), {1, 200, 3}, in.i64[0]},
                           byte(1), b % 2 == 0, {float(a), 2, 3, float(b)});
  EXACT(mix(mix(mixed.tiny, mixed.small), mixed.large))
  EXACT(mix(mix(mixed.bytes[0], mixed.bytes[1]), __double_as_longlong(mixed.real)))
  const char3 rotated = rotate({byte(0), byte(1), byte(2)});
  EXACT(mix(mix(rotated.x, rotated.y), rotated.z))
  EXACT(halve(static_cast<short>(a)))
  EXACT(choose(in.count[0] % 9, a))

  EXACT(operations[in.count[0] % 3](a % 100, b % 100))
  EXACT(fibonacci(in.count[0] % 9, in.i64[0]))
  EXACT(ping(in.count[0] % 8, a))
  uint32_t top[3] = {a, b, 5};
  EXACT(pass_down(in.count[1] % 5, top))
  EXACT(mix(mix(top[0], top[1]), top[2]))

  const Term* term = grow(2, a);
  EXACT(term->value())
  delete term;
  const uint32_t size = 1 + in.count[0] % 40;
  auto* bytes = static_cast<unsigned char*>(malloc(size));
  memset(bytes, static_cast<int>(b), size);
  EXACT(bytes[a % size] + reinterpret_cast<uint64_t>(bytes) % 16)
  free(bytes);
  free(nullptr);
  EXACT(malloc(1 << 30) == nullptr)

  const long long cycles = clock64();
  uint64_t before = 0;
  uint64_t after = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(before));
  __nanosleep(100);
  __syncthreads();
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(after));
  EXACT(clock64() > cycles && after >= before)
  PTX("smid is below nsmid", i32,
      ".reg .b32 x, y; mov.b32 x, %%smid; mov.b32 y, %%nsmid; set.lt.u32.u32 %0, x, y;", "r"(0))
  PTX("nwarpid", i32, "mov.b32 %0, %%nwarpid;", "r"(0))
}
