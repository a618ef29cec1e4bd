// Stands in for NVIDIA's runtime, so that the GPU backend can be tested without a GPU. Device
// memory is host memory, kernels do nothing, and the clock moves only when a step calls
// spend_on_mock_gpu.
#include <cstdlib>
#include <cstring>

namespace {

constexpr int success = 0;
double clock_us = 0;

}  // namespace

extern "C" {

void spend_on_mock_gpu(double microseconds) { clock_us += microseconds; }

int cudaMalloc(void** memory, std::size_t size) {
  *memory = std::malloc(size);
  return success;
}

int cudaFree(void* memory) {
  std::free(memory);
  return success;
}

int cudaMemcpy(void* to, const void* from, std::size_t size, int /*direction*/) {
  std::memcpy(to, from, size);
  return success;
}

int cudaEventCreate(double** event) {
  *event = static_cast<double*>(std::malloc(sizeof(double)));
  return success;
}

int cudaEventRecord(double* event, void* /*stream*/) {
  *event = clock_us;
  return success;
}

int cudaEventElapsedTime(float* milliseconds, const double* start, const double* stop) {
  *milliseconds = static_cast<float>((*stop - *start) / 1e3);
  return success;
}

const char* cudaGetErrorString() { return "mock error"; }

#define DOES_NOTHING(name) \
  long name() { return success; }

DOES_NOTHING(cudaCtxResetPersistingL2Cache)
DOES_NOTHING(cudaDeviceGetAttribute)
DOES_NOTHING(cudaDeviceSynchronize)
DOES_NOTHING(cudaGetLastError)
DOES_NOTHING(cudaHostRegister)
DOES_NOTHING(cudaHostUnregister)
DOES_NOTHING(cudaLaunchKernel)
DOES_NOTHING(cudaMemset)
DOES_NOTHING(cudaStreamCreateWithFlags)
DOES_NOTHING(cudaStreamCreateWithPriority)
DOES_NOTHING(__cudaGetKernel)
DOES_NOTHING(__cudaInitModule)
DOES_NOTHING(__cudaLaunchKernel)
DOES_NOTHING(__cudaPopCallConfiguration)
DOES_NOTHING(__cudaPushCallConfiguration)
DOES_NOTHING(__cudaRegisterFatBinary)
DOES_NOTHING(__cudaRegisterFatBinaryEnd)
DOES_NOTHING(__cudaRegisterFunction)
DOES_NOTHING(__cudaUnregisterFatBinary)
}
