// No clang-tidy: it is built as part of a lab.
#include "common/lab.cuh"
#include "matrix.h"

int main(int argc, char** argv) {
  // Read the matrices from the files argv[1] and argv[2], and print their product.
  LAB_TODO("30.1");
}
