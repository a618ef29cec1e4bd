// No clang-tidy: it is built as part of a lab.
#include <cstdio>

#include "matrix.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: product A B\n");
    return 1;
  }
  print_matrix(multiply(read_matrix(argv[1]), read_matrix(argv[2])));
}
