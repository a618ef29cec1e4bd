// Gravity from a set of sources on many targets: exact arithmetic, rsqrtf, shared tiles.
#include "probe.cuh"

template <bool Fast>
__device__ void pull(float4 self, float4 other, float3& acc) {
  float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
  float r2 = dx * dx + dy * dy + dz * dz + 0.01f;
  float inverse = Fast ? rsqrtf(r2) : 1.0f / sqrtf(r2), s = other.w * inverse * inverse * inverse;
  acc.x += dx * s;
  acc.y += dy * s;
  acc.z += dz * s;
}
__device__ float norm2(float3 a) { return a.x * a.x + a.y * a.y + a.z * a.z; }

template <bool Fast>
__device__ void from_global(const float4* bodies, float* out, int sources) {
  float4 self = bodies[global_id()];
  float3 acc = {};
  for (int j = 0; j < sources; ++j) pull<Fast>(self, bodies[j], acc);
  out[global_id()] = norm2(acc);
}
__global__ void nbody_exact(const float4* bodies, float* out, int sources) {
  from_global<false>(bodies, out, sources);
}
__global__ void nbody_rsqrt(const float4* bodies, float* out, int sources) {
  from_global<true>(bodies, out, sources);
}

__global__ void nbody_tiled(const float4* bodies, float* out, int sources) {
  __shared__ float4 tile[256];
  float4 self = bodies[global_id()];
  float3 acc = {};
  for (int base = 0; base < sources; base += 256) {
    tile[threadIdx.x] = bodies[base + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < 256; ++j) pull<true>(self, tile[j], acc);  // NOLINT: as it was measured.
    __syncthreads();
  }
  out[global_id()] = norm2(acc);
}

int main(int argc, char** argv) {
  const int n = 132 * 1024, sources = scale_from(argc, argv) * 512;
  const float4* bodies = (const float4*)upload<float>(4 * n, unit);
  float* out = zeros<float>(n);
  nbody_exact<<<n / 256, 256>>>(bodies, out, sources);
  report("nbody_exact", out, n);
  nbody_rsqrt<<<n / 256, 256>>>(bodies, out, sources);
  report("nbody_rsqrt", out, n);
  nbody_tiled<<<n / 256, 256>>>(bodies, out, sources);
  report("nbody_tiled", out, n);
}
