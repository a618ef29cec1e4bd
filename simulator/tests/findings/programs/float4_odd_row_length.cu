// kind: misaligned
// Rows of 30 floats are read as float4, but every second row starts 8 bytes off a 16-byte boundary.
//
// No clang-tidy: test input, kept as a learner would write it.
#include <cstdio>
#include <vector>

__global__ void row_sums(const float* m, float* sum, int rows, int cols, int pitch) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  const float* row = m + r * pitch;
  float s = 0.0f;
  int c = 0;
  for (; c + 4 <= cols; c += 4) {
    float4 four = *reinterpret_cast<const float4*>(row + c);  // <-- here
    s += four.x + four.y + four.z + four.w;
  }
  for (; c < cols; ++c) s += row[c];
  sum[r] = s;
}

int main() {
  const int rows = 100, cols = 30;
#ifdef FIXED
  const int pitch = (cols + 3) / 4 * 4;
#else
  const int pitch = cols;  // <-- here
#endif
  std::vector<float> m(rows * pitch, 0.0f), sum(rows, -1.0f), want(rows, 0.0f);
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < cols; ++c) {
      m[r * pitch + c] = 1 + (r + 3 * c) % 8;
      want[r] += m[r * pitch + c];
    }
  float *d_m, *d_sum;
  cudaMalloc(&d_m, m.size() * sizeof(float));
  cudaMalloc(&d_sum, rows * sizeof(float));
  cudaMemcpy(d_m, m.data(), m.size() * sizeof(float), cudaMemcpyHostToDevice);
  row_sums<<<(rows + 63) / 64, 64>>>(d_m, d_sum, rows, cols, pitch);
  cudaMemcpy(sum.data(), d_sum, rows * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(d_m);
  cudaFree(d_sum);
  bool good = sum == want;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
