// A dense matrix, or its transpose, times a vector.
#include "../probe.cuh"

__global__ void row_by_thread(const float* a, const float* x, float* y, int width) {
  int row = global_id();
  float sum = 0;
  for (int k = 0; k < width; ++k) sum += a[row * width + k] * x[k];
  y[row] = sum;
}

__global__ void row_by_warp(const float4* a, const float4* x, float* y, int quads) {
  int row = global_id() / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int k = lane; k < quads; k += 32) {
    float4 p = a[row * quads + k], q = x[k];
    sum += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
  }
  for (int stride = 16; stride > 0; stride /= 2) sum += __shfl_down_sync(~0u, sum, stride);
  if (lane == 0) y[row] = sum;
}

__global__ void row_by_block(const float* a, const float* x, float* y, int width) {
  __shared__ double partial[128];
  int t = threadIdx.x;
  partial[t] = 0;
  for (int k = t; k < width; k += 128) partial[t] += a[blockIdx.x * width + k] * x[k];
  __syncthreads();
  if (t > 0) return;
  double sum = 0;
  for (double value : partial) sum += value;
  y[blockIdx.x] = sum;
}

__global__ void column_by_thread(const float* a, const float* x, float* y, int width, int height) {
  int column = global_id();
  float sum = 0;
  for (int k = 0; k < height; ++k) sum += a[k * width + column] * x[k];
  y[column] = sum;
}

__global__ void column_in_slices(const float* a, const float* x, float* y, int width, int slice) {
  int column = global_id(), first = blockIdx.y * slice;
  float sum = 0;
  for (int k = first; k < first + slice; ++k) sum += a[k * width + column] * x[k];
  atomicAdd(&y[column], sum);
}

int main(int argc, char** argv) {
  const int tall = scale_from(argc, argv) * 6144, narrow = 1024;
  const float *a = upload<float>(tall * narrow, unit), *x = upload<float>(narrow, unit);
  float* y = zeros<float>(tall);
  row_by_thread<<<tall / 64, 64>>>(a, x, y, narrow);
  report("row_by_thread", y, tall);
  row_by_warp<<<tall / 8, 256>>>((const float4*)a, (const float4*)x, y, narrow / 4);
  report("row_by_warp", y, tall);
  row_by_block<<<tall, 128>>>(a, x, y, narrow);
  report("row_by_block", y, tall);
  column_by_thread<<<tall / 256, 256>>>(a, x, y, tall, narrow);
  report("column_by_thread", y, tall);
  column_in_slices<<<dim3(tall / 256, narrow / 32), 256>>>(a, x, y, tall, 32);
  report("column_in_slices", y, tall);
}
