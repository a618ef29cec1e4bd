// Compiled once during set-up, to learn whether nvcc and a host compiler work together.
#include <cmath>

__global__ void take_root(float* value) { *value = std::sqrt(*value); }
