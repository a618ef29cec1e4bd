// Lab 07, step 3: leapfrog on the device.
// The half kick that ends one tick and the one that begins the next have the same accelerations, so
// they are one whole kick. A tick is then two launches, and no acceleration is ever stored.
#include "common/lab.cuh"
#include "steps.hpp"

constexpr int block_size = 256;

// Body i, or past the end a body without mass, which pulls on nothing.
__device__ float4 body_or_nothing(const float4* bodies, int count, int i) {
  return i < count ? bodies[i] : float4{};
}

__device__ void add_pull(float4 self, float4 other, float softening, float4& sum) {
  const float dx = other.x - self.x;
  const float dy = other.y - self.y;
  const float dz = other.z - self.z;
  // With the softening first, each of the three squares joins the sum in one multiply-add.
  const float inverse = rsqrtf(softening * softening + dx * dx + dy * dy + dz * dz);
  const float strength = other.w * inverse * inverse * inverse;
  sum.x += strength * dx;
  sum.y += strength * dy;
  sum.z += strength * dz;
}

// The pull of all the sources on `self`. All the threads of a block call this together.
__device__ float4 total_pull(float4 self, const float4* sources, int m, float softening) {
  __shared__ float4 tile[block_size];
  float4 sum = {};
  for (int start = 0; start < m; start += block_size) {
    tile[threadIdx.x] = body_or_nothing(sources, m, start + threadIdx.x);
    __syncthreads();  // The tile is complete before anyone reads it.

    for (const float4& other : tile) add_pull(self, other, softening, sum);
    __syncthreads();  // Everyone has finished reading before the next trip overwrites it.
  }
  return sum;
}

// Moves x, y and z on at `rate` for `time`, and keeps w.
__device__ float4 advanced(float4 value, float4 rate, float time) {
  return {value.x + time * rate.x, value.y + time * rate.y, value.z + time * rate.z, value.w};
}

__global__ void kick(const float4* bodies, float4* velocities, int n, float softening, float time) {
  const int i = blockIdx.x * block_size + threadIdx.x;
  const float4 acceleration = total_pull(body_or_nothing(bodies, n, i), bodies, n, softening);
  if (i < n) velocities[i] = advanced(velocities[i], acceleration, time);
}

// A kernel of its own, because no body may move while another block still reads its position.
__global__ void drift(float4* bodies, const float4* velocities, int n, float time) {
  const int i = blockIdx.x * block_size + threadIdx.x;
  if (i < n) bodies[i] = advanced(bodies[i], velocities[i], time);
}

void simulate(float4* bodies, float4* velocities, int n, float softening, float dt, int ticks,
              float4* /*scratch*/) {
  if (n == 0 || ticks == 0) return;
  const int blocks = ceil_div(n, block_size);
  kick<<<blocks, block_size>>>(bodies, velocities, n, softening, dt / 2);
  for (int tick = 1; tick <= ticks; ++tick) {
    drift<<<blocks, block_size>>>(bodies, velocities, n, dt);
    kick<<<blocks, block_size>>>(bodies, velocities, n, softening, tick == ticks ? dt / 2 : dt);
  }
  CUDA_CHECK(cudaGetLastError());
}
