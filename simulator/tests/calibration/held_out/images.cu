// Filters of byte images, and a seven-point stencil on a volume.
#include "../probe.cuh"

using Byte = unsigned char;

__global__ void grey_from_rgb(const Byte* rgb, Byte* out, int n) {
  int i = global_id();
  if (i < n) out[i] = 0.21f * rgb[3 * i] + 0.72f * rgb[3 * i + 1] + 0.07f * rgb[3 * i + 2];
}

__global__ void box_blur(const Byte* in, Byte* out, int width, int height) {
  int x = global_id(), y = blockIdx.y * blockDim.y + threadIdx.y, sum = 0, pixels = 0;
  for (int row = y - 1; row <= y + 1; ++row) {
    for (int column = x - 1; column <= x + 1; ++column) {
      if (row < 0 || row >= height || column < 0 || column >= width) continue;
      sum += in[row * width + column];
      ++pixels;
    }
  }
  out[y * width + x] = sum / pixels;
}

__global__ void quarter_turn(const Byte* in, Byte* out, int width, int height) {
  int x = global_id(), y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * height + height - 1 - y] = in[y * width + x];
}

__global__ void heat_points(const float* in, float* out, int side, int depth) {
  int x = global_id(), y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z, plane = side * side, i = z * plane + y * side + x;
  if (x < 1 || y < 1 || z < 1 || x >= side - 1 || y >= side - 1 || z >= depth - 1) return;
  out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] +
                                  in[i - plane] + in[i + plane]);
}

__global__ void heat_marching(const float* in, float* out, int side, int depth) {
  int x = global_id(), y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1) return;
  int plane = side * side, i = plane + y * side + x;
  float below = in[i - plane], here = in[i];
  for (int z = 1; z < depth - 1; ++z, i += plane) {
    float above = in[i + plane];
    out[i] =
        0.4f * here + 0.1f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + below + above);
    below = here;
    here = above;
  }
}

int main(int argc, char** argv) {
  const int scale = scale_from(argc, argv), width = 1920, height = scale * 1088;
  const int pixels = width * height, side = 256, depth = scale * 40, cells = side * side * depth;
  Byte *image = upload<Byte>(3 * pixels, noise), *result = zeros<Byte>(pixels);
  grey_from_rgb<<<pixels / 256, 256>>>(image, result, pixels);
  report("grey_from_rgb", result, pixels);
  box_blur<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(image, result, width, height);
  report("box_blur", result, pixels);
  quarter_turn<<<dim3(width / 32, height / 8), dim3(32, 8)>>>(image, result, width, height);
  report("quarter_turn", result, pixels);

  float *in = upload<float>(cells, unit), *out = zeros<float>(cells);
  heat_points<<<dim3(side / 8, side / 8, depth / 8), dim3(8, 8, 8)>>>(in, out, side, depth);
  report("heat_points", out, cells);
  heat_marching<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(in, out, side, depth);
  report("heat_marching", out, cells);
}
