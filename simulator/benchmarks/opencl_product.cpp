// The tiled product of kernels.cu in OpenCL, to run under Oclgrind: `opencl_product SIDE`.
// It prints the seconds that the kernel took, and fails if the product is wrong.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr std::size_t tile = 16;
constexpr const char* kernel_source = R"(
#define T 16
kernel void product(global const float* a, global const float* b, global float* c, int n) {
  local float as[T][T], bs[T][T];
  int x = get_local_id(0), y = get_local_id(1);
  int col = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int base = 0; base < n; base += T) {
    as[y][x] = a[row * n + base + x];
    bs[y][x] = b[(base + y) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < T; k++) sum += as[y][k] * bs[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
})";

using Matrices = std::array<std::vector<float>, 3>;

void require(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL error %d\n", status);
  std::exit(2);
}

/// An object that cannot be made is null, which the next call refuses.
double multiply(Matrices& matrices, int n) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  require(clGetPlatformIDs(1, &platform, nullptr));
  require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = kernel_source;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  require(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "product", nullptr);

  const std::size_t bytes = sizeof(float) * n * n;
  std::array<cl_mem, 3> buffers{};
  for (cl_uint i = 0; i < buffers.size(); ++i) {
    const cl_mem_flags use = i < 2 ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
    buffers[i] =
        clCreateBuffer(context, use | CL_MEM_COPY_HOST_PTR, bytes, matrices[i].data(), nullptr);
    require(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
  }
  require(clSetKernelArg(kernel, buffers.size(), sizeof n, &n));

  const std::array<std::size_t, 2> grid = {std::size_t(n), std::size_t(n)};
  const std::array block = {tile, tile};
  const auto start = std::chrono::steady_clock::now();
  require(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, grid.data(), block.data(), 0, nullptr,
                                 nullptr));
  require(clFinish(queue));
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
  require(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, bytes, matrices[2].data(), 0, nullptr,
                              nullptr));
  return spent.count();
}

}  // namespace

int main(int argc, char** argv) {
  const int n = argc == 2 ? std::atoi(argv[1]) : 0;
  if (n <= 0 || n % tile != 0) {
    std::fprintf(stderr, "usage: opencl_product SIDE, a multiple of %zu\n", tile);
    return 2;
  }
  Matrices matrices;
  auto& [a, b, c] = matrices;
  for (int i = 0; i < n * n; ++i) {  // Small whole numbers, so that every sum is exact.
    a.push_back(static_cast<float>(i % 7 - 3));
    b.push_back(static_cast<float>(i % 5 - 2));
    c.push_back(0);
  }
  const double seconds = multiply(matrices, n);
  for (int i = 0; i < n * n; ++i) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[i / n * n + k] * b[k * n + i % n];
    if (sum != c[i]) {
      std::fprintf(stderr, "element %d is %g, not %g\n", i, c[i], sum);
      return 1;
    }
  }
  std::printf("%f\n", seconds);
}
