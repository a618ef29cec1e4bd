// Registering, describing and launching kernels. nvcc's generated code calls the `__cuda` ones.
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "simulator/runtime/client/channel.hpp"

using namespace gpulab::sim;          // NOLINT(google-build-using-namespace)
using namespace gpulab::sim::client;  // NOLINT(google-build-using-namespace)

namespace {

constexpr std::uint64_t no_kernel = ~std::uint64_t{0};

struct Symbol {
  std::uint64_t module = 0;
  std::string name;
};

struct Parameter {
  std::uint32_t offset;
  std::uint32_t size;
};

struct KnownKernel {
  std::uint64_t number = no_kernel;
  std::vector<Parameter> parameters;
};

struct Registry {
  std::mutex mutex;
  std::map<const void*, Symbol> kernels;
  std::map<const void*, Symbol> variables;
  std::map<const void*, KnownKernel> known_kernels;
};

/// Never destroyed: the program's static destructors may still launch kernels.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

const KnownKernel& find_kernel(const void* function) {
  const std::lock_guard lock(registry().mutex);
  const auto [known, is_new] = registry().known_kernels.try_emplace(function);
  const auto symbol = registry().kernels.find(function);
  if (is_new && symbol != registry().kernels.end()) {
    std::vector<Parameter> parameters(protocol::staging_bytes / sizeof(Parameter));
    const Reply reply = exchange(request(Call::find_kernel, {symbol->second.module}),
                                 symbol->second.name, parameters.data());
    known->second = {reply.results[0],
                     {parameters.data(), &parameters[reply.payload_bytes / sizeof(Parameter)]}};
  }
  return known->second;
}

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes;
  cudaStream_t stream;
  Request launch;  ///< Made at the `<<<`, which is the line that the user wrote.
};

// A stack, since a launch's arguments may be computed by code that launches too.
thread_local std::vector<Configuration> configurations;
thread_local Request configured_launch;

}  // namespace

Reply client::find_variable(const void* symbol) {
  const auto found = registry().variables.find(symbol);
  if (found != registry().variables.end()) {
    return exchange(request(Call::find_variable, {found->second.module}), found->second.name);
  }
  misuse(protocol::Status::invalid_symbol,
         "this is no __device__ or __constant__ variable: pass the variable, not its address");
  return {protocol::Status::invalid_symbol};
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  struct Wrapper {
    int magic;
    int version;
    const char* image;
  };
  const char* image = static_cast<const Wrapper*>(wrapper)->image;
  std::uint16_t header_bytes = 0;
  std::uint64_t body_bytes = 0;
  std::memcpy(&header_bytes, image + 6, sizeof header_bytes);
  std::memcpy(&body_bytes, image + 8, sizeof body_bytes);
  const Reply reply = exchange(request(Call::load_module), {image, header_bytes + body_bytes});
  return static_cast<void**>(pointer_to(reply.results[0] + 1));
}

void __cudaRegisterFatBinaryEnd(void** /*module*/) {}

// The program is ending, and a GPU would now print what its kernels have left.
void __cudaUnregisterFatBinary(void** /*module*/) { exchange(request(Call::synchronise)); }

char __cudaInitModule(void** /*module*/) { return 1; }

void __cudaRegisterFunction(void** module, const char* function, char* name, const char* /*alias*/,
                            int /*thread_limit*/, uint3* /*thread*/, uint3* /*block*/,
                            dim3* /*block_size*/, dim3* /*grid_size*/, int* /*warp_size*/) {
  registry().kernels[function] = {bits_of(module) - 1, name};
}

void __cudaRegisterVar(void** module, char* variable, char* /*address*/, const char* name,
                       int /*is_extern*/, size_t /*size*/, int /*is_constant*/, int /*is_global*/) {
  registry().variables[variable] = {bits_of(module) - 1, name};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  configurations.push_back({grid, block, shared_bytes, stream, request(Call::launch)});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       void* stream) {
  if (configurations.empty()) {
    return misuse(protocol::Status::invalid_configuration, "a kernel is called without <<<...>>>");
  }
  const Configuration& configuration = configurations.back();
  *grid = configuration.grid;
  *block = configuration.block;
  *shared_bytes = configuration.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = configuration.stream;
  configured_launch = configuration.launch;
  configurations.pop_back();
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t /*stream*/) {
  Request launch =
      configured_launch.call == Call::launch ? configured_launch : request(Call::launch);
  configured_launch = {};
  const KnownKernel& kernel = find_kernel(function);
  std::string bytes;
  for (const Parameter& parameter : kernel.parameters) {
    bytes.resize(parameter.offset);
    bytes.append(static_cast<const char*>(*arguments++), parameter.size);
  }
  launch.arguments = {kernel.number, grid.x,  grid.y,  grid.z,
                      block.x,       block.y, block.z, shared_bytes};
  return outcome(exchange(launch, bytes));
}

// nvcc 13 launches through these two. A kernel's handle is simply its host function.
cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  if (attributes == nullptr) return null_argument(__func__);
  const Reply reply = exchange(request(Call::describe_kernel, {find_kernel(function).number}));
  *attributes = {};
  attributes->numRegs = static_cast<int>(reply.results[0]);
  attributes->sharedSizeBytes = reply.results[1];
  attributes->localSizeBytes = reply.results[2];
  attributes->maxThreadsPerBlock = static_cast<int>(reply.results[3]);
  attributes->maxDynamicSharedSizeBytes = static_cast<int>(reply.results[4]);
  attributes->ptxVersion = attributes->binaryVersion = 90;
  attributes->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  return outcome(reply);
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) return cudaSuccess;  // A hint.
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) {
    refuse("cudaFuncSetAttribute with attribute " + std::to_string(attribute));
  }
  return outcome(exchange(request(
      Call::allow_shared, {find_kernel(function).number, static_cast<std::uint64_t>(value)})));
}

cudaError_t cudaFuncSetCacheConfig(const void* /*function*/, cudaFuncCache /*hint*/) {
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  if (blocks == nullptr) return null_argument(__func__);
  const Reply reply =
      exchange(request(Call::occupancy, {find_kernel(function).number,
                                         static_cast<std::uint64_t>(threads), shared_bytes}));
  *blocks = static_cast<int>(reply.results[0]);
  return outcome(reply);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads,
                                                                shared_bytes, 0);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
