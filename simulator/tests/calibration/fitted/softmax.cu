// Softmax of each row of a matrix, by a thread, a warp or a block.
#include "../probe.cuh"

__global__ void softmax_thread(const float* in, float* out, int width) {
  in += global_id() * width;
  out += global_id() * width;
  float top = -INFINITY, sum = 0;
  for (int k = 0; k < width; ++k) top = fmaxf(top, in[k]);
  for (int k = 0; k < width; ++k) sum += expf(in[k] - top);
  for (int k = 0; k < width; ++k) out[k] = expf(in[k] - top) / sum;
}

__global__ void softmax_warp(const float* in, float* out, int width) {
  int lane = threadIdx.x % 32;
  in += global_id() / 32 * width;
  out += global_id() / 32 * width;
  float top = -INFINITY, sum = 0;
  for (int k = lane; k < width; k += 32) top = fmaxf(top, in[k]);
  for (int step = 16; step > 0; step /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
  for (int k = lane; k < width; k += 32) sum += out[k] = expf(in[k] - top);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  for (int k = lane; k < width; k += 32) out[k] /= sum;
}

__global__ void softmax_block(const float* in, float* out) {
  extern __shared__ float partial[];
  int t = threadIdx.x;
  float value = partial[t] = in[global_id()];
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] = fmaxf(partial[t], partial[t + half]);
    __syncthreads();
  }
  value = expf(value - partial[0]);
  __syncthreads();
  partial[t] = value;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  out[global_id()] = value / partial[0];
}

int main(int argc, char** argv) {
  const int rows = scale_from(argc, argv) * 4096, width = 256, n = rows * width;
  float *in = upload<float>(n, unit), *out = zeros<float>(n);
  softmax_thread<<<rows / 128, 128>>>(in, out, width);
  report("softmax_thread", out, n);
  softmax_warp<<<rows / 4, 128>>>(in, out, width);
  report("softmax_warp", out, n);
  softmax_block<<<rows, width, width * sizeof(float)>>>(in, out);
  report("softmax_block", out, n);
}
