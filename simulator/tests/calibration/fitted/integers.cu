// Integer arithmetic: remainders of 32 and 64 bits, loops of uneven length, and a hash.
#include "../probe.cuh"

__global__ void gcd_remainders(const unsigned* in, unsigned* out) {
  unsigned a = in[global_id()], b = 9699690;
  while (b != 0) {
    unsigned rest = a % b;
    a = b;
    b = rest;
  }
  out[global_id()] = a;
}

__global__ void power_modulo(const unsigned* in, unsigned* out, int exponent, long long modulus) {
  long long base = in[global_id()], result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2) result = result * base % modulus;
    base = base * base % modulus;
  }
  out[global_id()] = result;
}

__global__ void trial_division(const unsigned* in, unsigned* out) {
  int value = in[global_id()] % 2000 + 2, divisor = 2;
  while (divisor * divisor <= value && value % divisor != 0) ++divisor;
  out[global_id()] = divisor;
}

__global__ void hash_rounds(const unsigned* in, unsigned* out, int rounds) {
  unsigned h = in[global_id()];
  for (int round = 0; round < rounds; ++round) {
    h = (h ^ h >> 16) * 0x85EBCA6Bu;
    h = (h ^ h >> 13) * 0xC2B2AE35u + round;
  }
  out[global_id()] = h >> 8;
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 19;
  unsigned *in = upload<unsigned>(n, noise), *out = zeros<unsigned>(n);
  gcd_remainders<<<n / 256, 256>>>(in, out);
  report("gcd_remainders", out, n);
  power_modulo<<<n / 256, 256>>>(in, out, 1234, 1000000007);
  report("power_modulo", out, n);
  trial_division<<<n / 256, 256>>>(in, out);
  report("trial_division", out, n);
  hash_rounds<<<n / 256, 256>>>(in, out, 64);
  report("hash_rounds", out, n);
}
