// Kernels that each have one plain limit, at one line.
constexpr int count = 1 << 22;

__constant__ float table[32];

__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void streams(const float4* in, float* out) {
  const float4 value = in[thread_number()];
  if (value.x + value.y + value.z + value.w > 0) *out = 1;
}

__global__ void scatters(const float* in, float* out) {
  const float value = in[thread_number()];
  out[threadIdx.x * 1056 + blockIdx.x] = value;
}

__global__ void conflicts(const float* in, float* out) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = in[blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  const float value = tile[threadIdx.x][threadIdx.y];
  out[blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x] = value;
}

__global__ void contends(const float* in, float* out) {
  const float value = in[thread_number()];
  atomicAdd(out, value);
}

__global__ void idles(double* out, int steps) {
  double value = threadIdx.x;
  if (threadIdx.x % 4 != 0) return;
  for (int step = 0; step < steps; ++step) value = fma(value, value, 0.25);
  out[thread_number()] = value;
}

__global__ void reads_by_lane(float* out, int steps) {
  float sum = 0;
  for (int step = 0; step < steps; ++step) sum += table[(threadIdx.x + step) % 32];
  out[thread_number()] = sum;
}

__global__ void crowded_out(const float* in, float* out) {
  for (int i = thread_number(); i < count; i += gridDim.x * blockDim.x) out[i] = in[i];
}

int main() {
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, count * sizeof(float));
  cudaMalloc(&out, count * sizeof(float));
  cudaMemset(in, 0, count * sizeof(float));
  cudaMemset(out, 0, count * sizeof(float));
  streams<<<count / 4 / 256, 256>>>(reinterpret_cast<float4*>(in), out);
  scatters<<<1056, 1024>>>(in, out);
  conflicts<<<1056, dim3(32, 32)>>>(in, out);
  contends<<<256, 256>>>(in, out);
  idles<<<1056, 256>>>(reinterpret_cast<double*>(out), 256);
  reads_by_lane<<<1056, 256>>>(out, 8);
  crowded_out<<<1056, 64, 48 << 10>>>(in, out);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
