// Steps of graph algorithms. Most edges are short, and one in four leads anywhere.
#include "../probe.cuh"

constexpr int degree = 8;

__global__ void search_level(const int* ends, const int* levels, int* next, int level) {
  int node = global_id(), own = levels[node];
  for (int k = 0; k < degree && own > level + 1; ++k) {
    if (levels[ends[node * degree + k]] == level) own = level + 1;
  }
  next[node] = own;
}

__global__ void rank_pull(const int* ends, const float* ranks, float* next) {
  int node = global_id();
  float sum = 0;
  for (int k = 0; k < degree; ++k) sum += ranks[ends[node * degree + k]];
  next[node] = 0.15f + 0.85f * sum / degree;
}

__global__ void rank_push(const int* ends, const float* ranks, float* next) {
  int node = global_id();
  float share = ranks[node] / degree;
  for (int k = 0; k < degree; ++k) atomicAdd(&next[ends[node * degree + k]], share);
}

__global__ void spread_labels(const int* ends, const int* labels, int* next) {
  int edge = global_id(), label = labels[edge / degree];
  if (label > labels[ends[edge]]) atomicMax(&next[ends[edge]], label);
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 18;
  const int* ends = upload<int>(n * degree, [=](int edge) {
    return (edge / degree + (noise(edge) % 4 == 0 ? noise(edge) / 4 : noise(edge) % 256)) % n;
  });
  const int* levels = upload<int>(n, [](int node) { return noise(node) % 10; });
  const float* ranks = upload<float>(n, unit);
  int* next = zeros<int>(n);
  float* next_ranks = zeros<float>(n);
  search_level<<<n / 256, 256>>>(ends, levels, next, 2);
  report("search_level", next, n);
  rank_pull<<<n / 256, 256>>>(ends, ranks, next_ranks);
  report("rank_pull", next_ranks, n);
  rank_push<<<n / 256, 256>>>(ends, ranks, next_ranks);
  report("rank_push", next_ranks, n);
  spread_labels<<<n * degree / 256, 256>>>(ends, levels, next);
  report("spread_labels", next, n);
}
