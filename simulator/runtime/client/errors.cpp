// The last error, and the words for each one. Programs print and compare these, so they are CUDA's.
#include <algorithm>
#include <array>

#include "simulator/runtime/client/channel.hpp"

using gpulab::sim::client::last_error;

namespace {

struct Words {
  cudaError_t error;
  const char* name;
  const char* text;
};

const Words& words_for(cudaError_t error) {
  static constexpr auto all = std::to_array<Words>({
      {cudaSuccess, "cudaSuccess", "no error"},
      {cudaErrorInvalidValue, "cudaErrorInvalidValue", "invalid argument"},
      {cudaErrorMemoryAllocation, "cudaErrorMemoryAllocation", "out of memory"},
      {cudaErrorInvalidConfiguration, "cudaErrorInvalidConfiguration",
       "invalid configuration argument"},
      {cudaErrorInvalidSymbol, "cudaErrorInvalidSymbol", "invalid device symbol"},
      {cudaErrorInvalidMemcpyDirection, "cudaErrorInvalidMemcpyDirection",
       "invalid copy direction for memcpy"},
      {cudaErrorInvalidDeviceFunction, "cudaErrorInvalidDeviceFunction", "invalid device function"},
      {cudaErrorInvalidDevice, "cudaErrorInvalidDevice", "invalid device ordinal"},
      {cudaErrorInvalidResourceHandle, "cudaErrorInvalidResourceHandle", "invalid resource handle"},
      {cudaErrorNotReady, "cudaErrorNotReady", "device not ready"},
      {cudaErrorIllegalAddress, "cudaErrorIllegalAddress",
       "an illegal memory access was encountered"},
      {cudaErrorLaunchOutOfResources, "cudaErrorLaunchOutOfResources",
       "too many resources requested for launch"},
      {cudaErrorAssert, "cudaErrorAssert", "device-side assert triggered"},
      {cudaErrorMisalignedAddress, "cudaErrorMisalignedAddress", "misaligned address"},
      {cudaErrorLaunchFailure, "cudaErrorLaunchFailure", "unspecified launch failure"},
      {cudaErrorNotSupported, "cudaErrorNotSupported", "operation not supported"},
      {cudaErrorUnknown, "cudaErrorUnknown", "unknown error"},
  });
  static constexpr Words unrecognised = {cudaErrorUnknown, "unrecognized error code",
                                         "unrecognized error code"};
  const auto* found = std::ranges::find(all, error, &Words::error);
  return found == all.end() ? unrecognised : *found;
}

bool is_sticky(cudaError_t error) {
  return error >= cudaErrorIllegalAddress && error != cudaErrorLaunchOutOfResources;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaPeekAtLastError() { return last_error(); }

cudaError_t cudaGetLastError() {
  const cudaError_t error = last_error();
  if (!is_sticky(error)) last_error() = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) { return words_for(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return words_for(error).text; }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
