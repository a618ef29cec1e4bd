// printf's formats, and a kernel's arguments of every shape.
// No clang-tidy: some formats are wrong on purpose.
#include <cmath>
#include <cstdio>

struct Arguments {
  char letter;
  double real;
  short numbers[3];
  char text[6];
};

__global__ void print(signed char tiny, Arguments in, bool flag, float2 pair, int index) {
  printf("arguments\t%d %c %g %d %s %d %g\n", tiny, in.letter, in.real, in.numbers[index], in.text,
         flag, pair.y);
  printf("integers\t%d %i %u %o %x %X\n", -1, 42, -1, 8, 255, 0xABCDEF);
  printf("flags\t[%5d] [%-5d] [%05d] [%+d] [% d] [%#x] [%#o] [%.3d]\n", 1, 2, -3, 4, 5, 6, 7, 8);
  printf("lengths\t%hd %hu %ld %lu %lld %llx\n", 70000, -1, -5L, ~0UL, -(1LL << 62), ~0ULL);
  printf("alignment\t%d %lld %d %f %c %f\n", 1, 2LL, 3, 4.0, '5', 6.0F);
  printf("reals\t%f %e %E %g %G %a %A\n", 1.5, 1e-10, 1e100, 1e-5, 1e20, 0.1, -2.0);
  printf("precision\t[%.0f] [%10.3f] [%-10.2e] [%#.0f] [%+.10g] [%08.2f] [%lf]\n", 2.5, M_PI, M_PI,
         1.0, M_PI, -M_PI, 0.25);
  printf("special\t%f %f %f %g %f\n", INFINITY, -INFINITY, NAN, -0.0, 1e30F);
  printf("made NaN\t%f %f\n", pair.x / pair.x, double(pair.x) / double(pair.x));
  printf("text\t[%s] [%8s] [%-8s] [%.2s] [%c] [%3c] 100%%\n", "a", "bc", "def", "ghi", 'j', 'k');
  printf("pointers\t%p %p\n", static_cast<void*>(nullptr), reinterpret_cast<void*>(0x1234));
  printf("null text\t%s\n", static_cast<const char*>(nullptr));
  printf("star\t[%*d] [%-*d]\n", 4, 1, 3, 2);
  const int none = printf("no arguments\t-\n");
  const int three = printf("three arguments\t%d %s %f\n", 1, "2", 3.0);
  printf("results\t%d %d\n", none, three);
}

int main() {
  print<<<1, 1>>>(-7, {'x', 0.125, {1, -2, 3}, "hello"}, true, {0.0F, 2.5F}, 1);
  return cudaDeviceSynchronize();
}
