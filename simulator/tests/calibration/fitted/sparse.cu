// A sparse matrix times a vector, in three formats, and with a few very long rows.
#include "../probe.cuh"

struct Matrix {
  const int* starts;
  const int* columns;
  const float* values;
};

__device__ float row_times(Matrix a, const float* x, int row, int first, int step) {
  float sum = 0;
  for (int k = a.starts[row] + first; k < a.starts[row + 1]; k += step) {
    sum += a.values[k] * x[a.columns[k]];
  }
  return sum;
}
__global__ void csr_thread(Matrix a, const float* x, float* y) {
  y[global_id()] = row_times(a, x, global_id(), 0, 1);
}
__global__ void csr_thread_skewed(Matrix a, const float* x, float* y) {
  y[global_id()] = row_times(a, x, global_id(), 0, 1);
}
__global__ void csr_warp(Matrix a, const float* x, float* y) {
  int row = global_id() / 32, lane = threadIdx.x % 32;
  float sum = row_times(a, x, row, lane, 32);
  for (int stride = 16; stride > 0; stride /= 2) sum += __shfl_down_sync(~0u, sum, stride);
  if (lane == 0) y[row] = sum;
}

__global__ void ell_thread(Matrix a, const float* x, float* y, int rows, int per_row) {
  int row = global_id();
  float sum = 0;
  for (int k = 0; k < per_row; ++k) sum += a.values[k * rows + row] * x[a.columns[k * rows + row]];
  y[row] = sum;
}

__global__ void coo_atomic(Matrix a, const int* row_of, const float* x, float* y) {
  int k = global_id();
  atomicAdd(&y[row_of[k]], a.values[k] * x[a.columns[k]]);
}

int main(int argc, char** argv) {
  const int rows = scale_from(argc, argv) << 16, per_row = 24, entries = rows * per_row;
  const int* columns = upload<int>(entries, [=](int k) { return noise(k) % rows; });
  const int* row_of = upload<int>(entries, [=](int k) { return k / per_row; });
  const float *values = upload<float>(entries, unit), *x = upload<float>(rows, unit);
  const int* even =
      upload<int>(rows + 1, [=](int r) { return r ? r * per_row - noise(r) % 16 : 0; });
  const int* skewed = upload<int>(rows + 1, [](int r) { return r * 8 + r / 1000 * 600; });
  const Matrix a{even, columns, values};
  float* y = zeros<float>(rows);
  csr_thread<<<rows / 128, 128>>>(a, x, y);
  report("csr_thread", y, rows);
  csr_thread_skewed<<<rows / 128, 128>>>({skewed, columns, values}, x, y);
  report("csr_thread_skewed", y, rows);
  csr_warp<<<rows / 4, 128>>>(a, x, y);
  report("csr_warp", y, rows);
  ell_thread<<<rows / 128, 128>>>(a, x, y, rows, per_row);
  report("ell_thread", y, rows);
  coo_atomic<<<entries / 256, 256>>>(a, row_of, x, y);
  report("coo_atomic", y, rows);
}
