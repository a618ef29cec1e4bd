// Reading and writing through indices: gather, scatter, rows of a table, and binary search.
#include "../probe.cuh"

__global__ void gather(const int* in, const int* places, int* out) {
  out[global_id()] = in[places[global_id()]];
}

__global__ void scatter(const int* in, const int* places, int* out) {
  out[places[global_id()]] = in[global_id()];
}

__global__ void gather_rows(const int* in, const int* places, int* out, int width) {
  int i = global_id();
  out[i] = in[places[i / width] / width * width + i % width];
}

__global__ void binary_search(const int* sorted, const int* wanted, int* out, int size) {
  int key = wanted[global_id()], low = 0, high = size;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  out[global_id()] = low;
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 20, size = 4 * n;
  const int* sorted = upload<int>(size, [](int i) { return i; });
  // Multiplying by an odd number and folding the high bits down both permute a power of two.
  const int* places = upload<int>(n, [=](unsigned i) {
    unsigned place = i * 2654435761u % size;
    return (place ^ place >> 11) * 40503u % size;
  });
  int* out = zeros<int>(size);
  gather<<<n / 256, 256>>>(sorted, places, out);
  report("gather", out, size);
  scatter<<<n / 256, 256>>>(sorted, places, out);
  report("scatter", out, size);
  gather_rows<<<size / 256, 256>>>(sorted, places, out, 64);
  report("gather_rows", out, size);
  binary_search<<<n / 4 / 256, 256>>>(sorted, places, out, size);
  report("binary_search", out, size);
}
