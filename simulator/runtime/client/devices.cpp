// What a program can ask about its one device.
#include <algorithm>
#include <map>
#include <string>

#include "simulator/profile/device_spec.hpp"
#include "simulator/runtime/client/channel.hpp"

using namespace gpulab::sim;          // NOLINT(google-build-using-namespace)
using namespace gpulab::sim::client;  // NOLINT(google-build-using-namespace)

namespace {

constexpr int compute_major = 9;
constexpr int constant_bytes = 65536;

struct Description {
  DeviceLimits limits;
  std::array<char, sizeof(cudaDeviceProp::name)> name{};
  std::size_t total_bytes = 0;
  std::size_t free_bytes = 0;
};

Description describe() {
  Description description;
  const Reply reply = exchange(request(Call::describe_device), {}, &description);
  description.total_bytes = reply.results[0];
  description.free_bytes = reply.results[1];
  return description;
}

cudaError_t unknown_device(int device) {
  return misuse(protocol::Status::invalid_device,
                "there is no device " + std::to_string(device) + ": the only one is 0");
}

std::map<cudaDeviceAttr, int> attributes_of(const DeviceLimits& limits) {
  return {{cudaDevAttrMaxThreadsPerBlock, DeviceLimits::threads_per_block},
          {cudaDevAttrMaxBlockDimX, DeviceLimits::block_size[0]},
          {cudaDevAttrMaxBlockDimY, DeviceLimits::block_size[1]},
          {cudaDevAttrMaxBlockDimZ, DeviceLimits::block_size[2]},
          {cudaDevAttrMaxGridDimX, DeviceLimits::grid_size[0]},
          {cudaDevAttrMaxGridDimY, DeviceLimits::grid_size[1]},
          {cudaDevAttrMaxGridDimZ, DeviceLimits::grid_size[2]},
          {cudaDevAttrMaxSharedMemoryPerBlock, limits.shared_per_block},
          {cudaDevAttrMaxSharedMemoryPerBlockOptin, limits.shared_per_block_opt_in},
          {cudaDevAttrMaxSharedMemoryPerMultiprocessor, limits.shared_per_multiprocessor},
          {cudaDevAttrReservedSharedMemoryPerBlock, limits.shared_reserved_per_block},
          {cudaDevAttrTotalConstantMemory, constant_bytes},
          {cudaDevAttrWarpSize, warp_size},
          {cudaDevAttrMaxRegistersPerBlock, limits.registers_per_multiprocessor},
          {cudaDevAttrMaxRegistersPerMultiprocessor, limits.registers_per_multiprocessor},
          {cudaDevAttrClockRate, limits.clock_mhz * 1000},
          {cudaDevAttrMemoryClockRate, limits.memory_clock_mhz * 1000},
          {cudaDevAttrGlobalMemoryBusWidth, limits.memory_bus_bits},
          {cudaDevAttrL2CacheSize, limits.l2_bytes},
          {cudaDevAttrMultiProcessorCount, limits.multiprocessors},
          {cudaDevAttrMaxThreadsPerMultiProcessor, limits.warps_per_multiprocessor * warp_size},
          {cudaDevAttrMaxBlocksPerMultiprocessor, limits.blocks_per_multiprocessor},
          {cudaDevAttrComputeCapabilityMajor, compute_major},
          {cudaDevAttrComputeCapabilityMinor, 0},
          {cudaDevAttrComputeMode, cudaComputeModeDefault},
          {cudaDevAttrIntegrated, 0},
          {cudaDevAttrUnifiedAddressing, 1},
          {cudaDevAttrManagedMemory, 1},
          {cudaDevAttrConcurrentManagedAccess, 1},
          {cudaDevAttrCanMapHostMemory, 1},
          {cudaDevAttrConcurrentKernels, 1}};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  if (count == nullptr) return null_argument(__func__);
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  if (device == nullptr) return null_argument(__func__);
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : unknown_device(device); }

cudaError_t cudaDeviceReset() {
  last_error() = cudaSuccess;
  return outcome(exchange(request(Call::reset)));
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  if (version == nullptr) return null_argument(__func__);
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  const Description description = describe();
  if (free_bytes != nullptr) *free_bytes = description.free_bytes;
  if (total_bytes != nullptr) *total_bytes = description.total_bytes;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (value == nullptr) return null_argument(__func__);
  if (device != 0) return unknown_device(device);
  const auto attributes = attributes_of(describe().limits);
  const auto found = attributes.find(attribute);
  if (found == attributes.end()) refuse("device attribute " + std::to_string(attribute));
  *value = found->second;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (properties == nullptr) return null_argument("cudaGetDeviceProperties");
  if (device != 0) return unknown_device(device);
  const Description description = describe();
  const DeviceLimits& limits = description.limits;
  cudaDeviceProp& p = *properties = {};
  std::ranges::copy(description.name, p.name);
  std::ranges::copy(DeviceLimits::block_size, p.maxThreadsDim);
  std::ranges::copy(DeviceLimits::grid_size, p.maxGridSize);
  p.major = compute_major;
  p.totalGlobalMem = description.total_bytes;
  p.totalConstMem = constant_bytes;
  p.sharedMemPerBlock = limits.shared_per_block;
  p.sharedMemPerBlockOptin = limits.shared_per_block_opt_in;
  p.sharedMemPerMultiprocessor = limits.shared_per_multiprocessor;
  p.reservedSharedMemPerBlock = limits.shared_reserved_per_block;
  p.regsPerBlock = p.regsPerMultiprocessor = limits.registers_per_multiprocessor;
  p.warpSize = warp_size;
  p.maxThreadsPerBlock = DeviceLimits::threads_per_block;
  p.maxThreadsPerMultiProcessor = limits.warps_per_multiprocessor * warp_size;
  p.maxBlocksPerMultiProcessor = limits.blocks_per_multiprocessor;
  p.multiProcessorCount = limits.multiprocessors;
  p.memoryBusWidth = limits.memory_bus_bits;
  p.l2CacheSize = limits.l2_bytes;
  p.unifiedAddressing = p.managedMemory = p.concurrentManagedAccess = 1;
  p.canMapHostMemory = p.concurrentKernels = 1;
#if CUDART_VERSION < 13000
  p.clockRate = limits.clock_mhz * 1000;
  p.memoryClockRate = limits.memory_clock_mhz * 1000;
#endif
  return cudaSuccess;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
