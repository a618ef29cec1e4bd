// Arithmetic on generated points: the Mandelbrot set, and Monte Carlo estimates.
#include "../probe.cuh"

template <class Real>
__device__ int escape_time(int column, int row, int width, int height, int limit) {
  Real cx = Real(3) * column / width - 2, cy = Real(2) * row / height - 1, x = 0, y = 0;
  int steps = 0;
  for (; steps < limit && x * x + y * y < 4; ++steps) {
    Real next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  return steps;
}
__global__ void mandelbrot_pixels(int* out, int width, int height, int limit) {
  int column = global_id(), row = blockIdx.y * blockDim.y + threadIdx.y;
  out[row * width + column] = escape_time<float>(column, row, width, height, limit);
}
__global__ void mandelbrot_double_rows(int* out, int width, int height, int limit) {
  for (int column = threadIdx.x; column < width; column += blockDim.x) {
    out[blockIdx.x * width + column] =
        escape_time<double>(column, blockIdx.x, width, height, limit);
  }
}

__device__ float next_uniform(unsigned long long& state) {
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return ((state >> 41) + 1) / 8388608.0f;
}
__global__ void darts_few_threads(int* out, int throws) {
  unsigned long long state = global_id();
  int hits = 0;
  for (int k = 0; k < throws; ++k) {
    float x = next_uniform(state), y = next_uniform(state);
    if (sqrtf(x * x + y * y) <= 1) ++hits;
  }
  out[global_id()] = hits;
}
__global__ void gaussian_walks(float* out, int steps) {
  unsigned long long state = global_id();
  float position = 0;
  for (int k = 0; k < steps; ++k) {
    float length = sqrtf(-2 * logf(next_uniform(state)));
    position += length * cosf(6.2831853f * next_uniform(state));
  }
  out[global_id()] = position * position;
}

int main(int argc, char** argv) {
  const int scale = scale_from(argc, argv), width = 768, height = scale * 512, n = width * height;
  int* counts = zeros<int>(n);
  float* out = zeros<float>(n);
  mandelbrot_pixels<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(counts, width, height, 128);
  report("mandelbrot_pixels", counts, n);
  mandelbrot_double_rows<<<height, 128>>>(counts, width, height, 96);
  report("mandelbrot_double_rows", counts, n);
  darts_few_threads<<<32, 128>>>(counts, scale * 800);
  report("darts_few_threads", counts, n);
  gaussian_walks<<<n / 2 / 256, 256>>>(out, 12);
  report("gaussian_walks", out, n);
}
