// The steps of k-means in the plane, and picking out the points of one cluster.
#include "../probe.cuh"

constexpr int clusters = 16;
__constant__ float2 centres[clusters];

__global__ void nearest_centre(const float2* points, int* labels, int count) {
  float2 p = points[global_id()];
  float least = INFINITY;
  int best = 0;
  for (int c = 0; c < count; ++c) {
    float dx = p.x - centres[c].x, dy = p.y - centres[c].y, distance = dx * dx + dy * dy;
    if (distance < least) {
      least = distance;
      best = c;
    }
  }
  labels[global_id()] = best;
}

__global__ void totals_global(const float2* points, const int* labels, float* totals) {
  int i = global_id();
  atomicAdd(&totals[2 * labels[i]], points[i].x);
  atomicAdd(&totals[2 * labels[i] + 1], points[i].y);
}

__global__ void totals_shared(const float2* points, const int* labels, float* totals, int n) {
  __shared__ float own[2 * clusters];
  if (threadIdx.x < 2 * clusters) own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = global_id(); i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&own[2 * labels[i]], points[i].x);
    atomicAdd(&own[2 * labels[i] + 1], points[i].y);
  }
  __syncthreads();
  if (threadIdx.x < 2 * clusters) atomicAdd(&totals[threadIdx.x], own[threadIdx.x]);
}

__global__ void pick_members(const int* labels, int* members, int* found, int wanted) {
  if (labels[global_id()] == wanted) members[atomicAdd(found, 1)] = global_id();
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 20;
  const float2* points = (const float2*)upload<float>(2 * n, unit);
  const int* labels = upload<int>(n, [](int i) { return noise(i) % clusters; });
  int *out = zeros<int>(n), *found = zeros<int>(1);
  float* totals = zeros<float>(2 * clusters);
  check(cudaMemcpyToSymbol(centres, points, sizeof centres, 0, cudaMemcpyDeviceToDevice));
  nearest_centre<<<n / 256, 256>>>(points, out, clusters);
  report("nearest_centre", out, n);
  totals_global<<<n / 16 / 256, 256>>>(points, labels, totals);
  report("totals_global", totals, 2 * clusters);
  totals_shared<<<256, 256>>>(points, labels, totals, n);
  report("totals_shared", totals, 2 * clusters);
  pick_members<<<n / 256, 256>>>(labels, out, found, 3);
  report("pick_members", found, 1);
}
