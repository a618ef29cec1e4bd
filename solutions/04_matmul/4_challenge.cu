// Lab 04, challenge: close to cuBLAS.
// A warp scheduler issues one instruction a cycle, so the aim is that nearly every instruction is a
// multiply-add, and that none has to wait.
//   Few other instructions: a thread keeps 16 x 8 sums, and every load is a float4. Six reads of
//   shared memory feed 128 multiply-adds.
//   No waiting: so many registers leave room for only two warps on each scheduler, too few to hide
//   a load. So each thread loads ahead, the next slab from global memory and the next factors
//   from shared memory, while it multiplies the present ones.
#include <cstdint>

#include "common/lab.cuh"
#include "steps.hpp"

constexpr int tile = 128;  // A block computes tile x tile elements of C,
constexpr int depth = 8;   // and goes along k in slabs of this depth.
constexpr int patch_rows = 16;
constexpr int patch_cols = 8;
constexpr int block_size = tile * tile / (patch_rows * patch_cols);

// The 4 x 8 lanes of a warp share a 64 x 64 quarter of the tile. A thread's patch is made of 4 x 4
// squares, spaced so that neighbouring lanes read neighbouring float4s, free of bank conflicts.
constexpr int warp_size = 32;
constexpr int lanes_across = 8;
constexpr int lanes_down = warp_size / lanes_across;
constexpr int warp_rows = lanes_down * patch_rows;
constexpr int warp_cols = lanes_across * patch_cols;
constexpr int warps_across = tile / warp_cols;

// A's part is stored transposed, so that a float4 holds four rows. The padding spreads the
// transposing stores over all banks.
struct alignas(16) Slab {
  float a[depth][tile + 4];
  float b[depth][tile];
};

// One thread's share of a slab, on its way from global to shared memory.
constexpr int quads = tile * depth / (4 * block_size);
struct Share {
  float4 a[quads];
  float4 b[quads];
};

// What one thread multiplies for one value of k.
struct Factors {
  float a[patch_rows];
  float b[patch_cols];
};

// Four neighbours in a row, with zeros for those outside the matrix. `Wide` promises that every row
// starts at a multiple of 16 bytes and holds whole float4s.
template <bool Wide>
__device__ float4 load_quad(const float* matrix, int rows, int cols, int row, int col) {
  const auto inside = [&](int i) { return row < rows && col + i < cols; };
  const int first = row * cols + col;
  if (Wide) return inside(0) ? *reinterpret_cast<const float4*>(matrix + first) : float4{};
  const auto element = [&](int i) { return inside(i) ? matrix[first + i] : 0.0f; };
  return {element(0), element(1), element(2), element(3)};
}

template <bool Wide>
__device__ void store_quad(float* matrix, int rows, int cols, int row, int col, const float* quad) {
  if (row >= rows) return;
  const int first = row * cols + col;
  if (Wide) {
    // A float4 needs four neighbouring registers. Adding zero makes copies, which leaves the
    // compiler free to put each sum in the register bank that suits the main loop.
    const float4 copy = {quad[0] + 0.0f, quad[1] + 0.0f, quad[2] + 0.0f, quad[3] + 0.0f};
    if (col < cols) *reinterpret_cast<float4*>(matrix + first) = copy;
  } else {
    for (int i = 0; i < 4; ++i) {
      if (col + i < cols) matrix[first + i] = quad[i];
    }
  }
}

// Where this thread's q-th quad lies when the block copies a region that is `Cols` wide.
template <int Cols>
__device__ int2 place_of_quad(int q) {
  constexpr int across = Cols / 4;
  const int x = threadIdx.x % across * 4;
  const int y = threadIdx.x / across + q * (block_size / across);
  return {x, y};
}

template <bool Wide>
__device__ Share load_share(const float* a, const float* b, int m, int n, int k, int start) {
  Share share;
  for (int q = 0; q < quads; ++q) {
    const int2 in_a = place_of_quad<depth>(q);
    const int2 in_b = place_of_quad<tile>(q);
    share.a[q] = load_quad<Wide>(a, m, k, blockIdx.y * tile + in_a.y, start + in_a.x);
    share.b[q] = load_quad<Wide>(b, k, n, start + in_b.y, blockIdx.x * tile + in_b.x);
  }
  return share;
}

__device__ void store_share(const Share& share, Slab& slab) {
  for (int q = 0; q < quads; ++q) {
    const int2 in_a = place_of_quad<depth>(q);
    const int2 in_b = place_of_quad<tile>(q);
    slab.a[in_a.x + 0][in_a.y] = share.a[q].x;
    slab.a[in_a.x + 1][in_a.y] = share.a[q].y;
    slab.a[in_a.x + 2][in_a.y] = share.a[q].z;
    slab.a[in_a.x + 3][in_a.y] = share.a[q].w;
    *reinterpret_cast<float4*>(&slab.b[in_b.y][in_b.x]) = share.b[q];
  }
}

__device__ void read_quad(const float* from, float* to) {
  const float4 quad = *reinterpret_cast<const float4*>(from);
  to[0] = quad.x;
  to[1] = quad.y;
  to[2] = quad.z;
  to[3] = quad.w;
}

// `row` and `col` are where the thread's patch starts in the tile.
__device__ Factors read_factors(const Slab& slab, int i, int row, int col) {
  Factors factors;
  for (int p = 0; p < patch_rows; p += 4) {
    read_quad(&slab.a[i][row + p * lanes_down], &factors.a[p]);
  }
  for (int q = 0; q < patch_cols; q += 4) {
    read_quad(&slab.b[i][col + q * lanes_across], &factors.b[q]);
  }
  return factors;
}

// Zigzags through the patch. Each multiply-add then shares a factor with the one before it, and
// the hardware reuses that operand without reading its register again.
__device__ void add_products(const Factors& factors, float (&sums)[patch_rows][patch_cols]) {
#pragma unroll
  for (int p = 0; p < patch_rows; ++p) {
#pragma unroll
    for (int step = 0; step < patch_cols; ++step) {
      const int q = p % 2 == 0 ? step : patch_cols - 1 - step;
      sums[p][q] += factors.a[p] * factors.b[q];
    }
  }
}

template <bool Wide>
__global__ void __launch_bounds__(block_size, 2)
    matmul_pipelined(const float* __restrict__ a, const float* __restrict__ b, float* c, int m,
                     int n, int k) {
  __shared__ Slab slabs[2];  // One is filled while the other is read.

  const int warp = threadIdx.x / warp_size;
  const int lane = threadIdx.x % warp_size;
  const int row = warp / warps_across * warp_rows + lane / lanes_across * 4;
  const int col = warp % warps_across * warp_cols + lane % lanes_across * 4;

  Share share = load_share<Wide>(a, b, m, n, k, 0);
  store_share(share, slabs[0]);
  __syncthreads();  // The first slab is complete before anyone reads it.

  float sums[patch_rows][patch_cols] = {};
  Factors factors = read_factors(slabs[0], 0, row, col);
  int present = 0;
  for (int start = 0; start < k; start += depth) {
    // The branch also keeps the compiler from moving these loads down to where they are used.
    if (start + depth < k) share = load_share<Wide>(a, b, m, n, k, start + depth);
#pragma unroll
    for (int i = 1; i <= depth; ++i) {
      if (i == depth) {
        present = 1 - present;
        store_share(share, slabs[present]);
        __syncthreads();  // The new slab is complete, and the old one is free for the next trip.
      }
      const Factors next = read_factors(slabs[present], i % depth, row, col);
      add_products(factors, sums);
      factors = next;
    }
  }

#pragma unroll
  for (int p = 0; p < patch_rows; ++p) {
    const int c_row = blockIdx.y * tile + row + p / 4 * 4 * lanes_down + p % 4;
#pragma unroll
    for (int q = 0; q < patch_cols; q += 4) {
      store_quad<Wide>(c, m, n, c_row, blockIdx.x * tile + col + q * lanes_across, &sums[p][q]);
    }
  }
}

static bool has_wide_rows(const float* matrix, int cols) {
  return reinterpret_cast<std::uintptr_t>(matrix) % sizeof(float4) == 0 && cols % 4 == 0;
}

void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  if (m == 0 || n == 0) return;
  const dim3 grid(ceil_div(n, tile), ceil_div(m, tile));
  if (has_wide_rows(a, k) && has_wide_rows(b, n) && has_wide_rows(c, n)) {
    matmul_pipelined<true><<<grid, block_size>>>(a, b, c, m, n, k);
  } else {
    matmul_pipelined<false><<<grid, block_size>>>(a, b, c, m, n, k);
  }
  CUDA_CHECK(cudaGetLastError());
}
