// Makes runtime calls, right and wrong, and prints what it gets. `record` keeps what a GPU prints,
// and programs_test.cpp expects the same of the simulator. Each call's line goes to stderr.
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string>

#define CALL(...) show(#__VA_ARGS__, __LINE__, (__VA_ARGS__))
#define LAUNCH(...) __VA_ARGS__, show(#__VA_ARGS__, __LINE__, cudaPeekAtLastError())
#define VALUE(...) std::printf("%s = %lld\n", #__VA_ARGS__, static_cast<long long>(__VA_ARGS__))
#define EACH(array) show_each(#array, array, std::size(array))
#if CUDART_VERSION < 13000
#define BEFORE_13(...) __VA_ARGS__
#else
#define BEFORE_13(...)
#endif

constexpr auto to_device = cudaMemcpyHostToDevice;
constexpr auto to_host = cudaMemcpyDeviceToHost;
constexpr auto on_device = cudaMemcpyDeviceToDevice;
constexpr auto on_host = cudaMemcpyHostToHost;

void show(const char* call, int line, cudaError_t result) {
  const cudaError_t last = cudaGetLastError();
  std::printf("%s -> %s", call, cudaGetErrorName(result));
  if (last != result) std::printf(", last error %s", cudaGetErrorName(last));
  std::printf("\n");
  std::fprintf(stderr, "%s at line %d\n", result == cudaSuccess ? "succeeded" : "failed", line);
}

void show_each(const char* name, const int* values, size_t size) {
  for (size_t i = 0; i < size; ++i) std::printf("%s[%zu] = %d\n", name, i, values[i]);
}

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int factors[4];
__managed__ int tally = 5;

__global__ void nothing() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void fill(int* data, int value) { data[threadIdx.x] = value + threadIdx.x; }
__global__ void scale() { table[threadIdx.x] *= factors[threadIdx.x]; }
__global__ void count() { atomicAdd(&tally, 1); }
__global__ void insist(int value) { assert(value > 0); }
__global__ void give_up() { __trap(); }
__global__ void tiled(int* data) {
  __shared__ int tile[4096];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (data != nullptr) data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

int* device_ints(size_t n) {
  int* data = nullptr;
  cudaMalloc(&data, n * sizeof(int));
  cudaMemset(data, 0, n * sizeof(int));
  return data;
}

int fetch(const int* element) {
  int value = -1;
  cudaMemcpy(&value, element, sizeof value, cudaMemcpyDefault);
  return value;
}

void errors() {
  for (int code :
       {0,   1,   2,   3,   4,   9,   12,  13,  21,  35,  52,  98,  100, 101, 209, 215, 217, 400,
        600, 700, 701, 702, 704, 705, 708, 710, 712, 713, 715, 716, 719, 720, 800, 801, 999, 777}) {
    const auto error = static_cast<cudaError_t>(code);
    std::printf("%d %s: %s\n", code, cudaGetErrorName(error), cudaGetErrorString(error));
  }
  cudaSetDevice(7);
  VALUE(cudaDeviceSynchronize());
  VALUE(cudaPeekAtLastError());
  VALUE(cudaPeekAtLastError());
  cudaMemset(nullptr, 0, 4);
  VALUE(cudaGetLastError());
  VALUE(cudaGetLastError());
}

void properties() {
  cudaDeviceProp p;
  CALL(cudaGetDeviceProperties(&p, 1));
  CALL(cudaGetDeviceProperties(nullptr, 0));
  CALL(cudaGetDeviceProperties(&p, 0));
  std::printf("%s\n", p.name);
  // All but those that tell one card from another.
  VALUE(p.sharedMemPerBlock), VALUE(p.regsPerBlock), VALUE(p.warpSize), VALUE(p.memPitch);
  VALUE(p.maxThreadsPerBlock), EACH(p.maxThreadsDim), EACH(p.maxGridSize);
  BEFORE_13(VALUE(p.clockRate));
  VALUE(p.totalConstMem), VALUE(p.major), VALUE(p.minor), VALUE(p.textureAlignment);
  VALUE(p.texturePitchAlignment);
  BEFORE_13(VALUE(p.deviceOverlap));
  VALUE(p.multiProcessorCount);
  BEFORE_13(VALUE(p.kernelExecTimeoutEnabled));
  VALUE(p.integrated), VALUE(p.canMapHostMemory);
  BEFORE_13(VALUE(p.computeMode));
  VALUE(p.maxTexture1D), VALUE(p.maxTexture1DMipmap);
  BEFORE_13(VALUE(p.maxTexture1DLinear));
  EACH(p.maxTexture2D), EACH(p.maxTexture2DMipmap), EACH(p.maxTexture2DLinear);
  EACH(p.maxTexture2DGather), EACH(p.maxTexture3D), EACH(p.maxTexture3DAlt);
  VALUE(p.maxTextureCubemap), EACH(p.maxTexture1DLayered), EACH(p.maxTexture2DLayered);
  EACH(p.maxTextureCubemapLayered), VALUE(p.maxSurface1D), EACH(p.maxSurface2D);
  EACH(p.maxSurface3D), EACH(p.maxSurface1DLayered), EACH(p.maxSurface2DLayered);
  VALUE(p.maxSurfaceCubemap), EACH(p.maxSurfaceCubemapLayered), VALUE(p.surfaceAlignment);
  VALUE(p.concurrentKernels), VALUE(p.ECCEnabled), VALUE(p.tccDriver), VALUE(p.asyncEngineCount);
  VALUE(p.unifiedAddressing);
  BEFORE_13(VALUE(p.memoryClockRate));
  VALUE(p.memoryBusWidth), VALUE(p.l2CacheSize), VALUE(p.persistingL2CacheMaxSize);
  VALUE(p.maxThreadsPerMultiProcessor), VALUE(p.streamPrioritiesSupported);
  VALUE(p.globalL1CacheSupported), VALUE(p.localL1CacheSupported);
  VALUE(p.sharedMemPerMultiprocessor), VALUE(p.regsPerMultiprocessor), VALUE(p.managedMemory);
  VALUE(p.isMultiGpuBoard), VALUE(p.multiGpuBoardGroupID), VALUE(p.hostNativeAtomicSupported);
  BEFORE_13(VALUE(p.singleToDoublePrecisionPerfRatio));
  VALUE(p.pageableMemoryAccess), VALUE(p.concurrentManagedAccess);
  VALUE(p.computePreemptionSupported), VALUE(p.canUseHostPointerForRegisteredMem);
  VALUE(p.cooperativeLaunch);
  BEFORE_13(VALUE(p.cooperativeMultiDeviceLaunch));
  VALUE(p.sharedMemPerBlockOptin), VALUE(p.pageableMemoryAccessUsesHostPageTables);
  VALUE(p.directManagedMemAccessFromHost), VALUE(p.maxBlocksPerMultiProcessor);
  VALUE(p.accessPolicyMaxWindowSize), VALUE(p.reservedSharedMemPerBlock);
  VALUE(p.hostRegisterSupported), VALUE(p.sparseCudaArraySupported);
  VALUE(p.hostRegisterReadOnlySupported), VALUE(p.timelineSemaphoreInteropSupported);
  VALUE(p.memoryPoolsSupported), VALUE(p.gpuDirectRDMASupported);
  VALUE(p.gpuDirectRDMAFlushWritesOptions), VALUE(p.gpuDirectRDMAWritesOrdering);
  VALUE(p.memoryPoolSupportedHandleTypes), VALUE(p.deferredMappingCudaArraySupported);
  VALUE(p.ipcEventSupported), VALUE(p.clusterLaunch), VALUE(p.unifiedFunctionPointers);
}

void attributes() {
  int value = 0;
  CALL(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 1));
  CALL(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
  CALL(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(0), 0));
  CALL(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(9999), 0));
  // Those that are reserved, or that tell where the card is plugged in.
  const std::set<int> skipped = {33, 34, 44, 50, 92, 93, 94, 96, 102, 103, 104, 105, 107, 110};
  for (int number = 1; number <= cudaDevAttrDeferredMappingCudaArraySupported; ++number) {
    if (skipped.count(number) != 0) continue;
    const int error = cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(number), 0);
    std::printf("attribute %d = %d %d\n", number, value, error);
  }
}

void devices() {
  int n = -1;
  int m = -1;
  unsigned flags = 99;
  size_t size = 0;
  size_t total = 0;
  cudaFuncCache cache = cudaFuncCachePreferL1;
  CALL(cudaGetDeviceCount(&n)), VALUE(n);
  CALL(cudaGetDeviceCount(nullptr));
  CALL(cudaGetDevice(&n)), VALUE(n);
  CALL(cudaGetDevice(nullptr));
  CALL(cudaSetDevice(0));
  CALL(cudaSetDevice(1));
  CALL(cudaSetDevice(-1));
  CALL(cudaRuntimeGetVersion(&n)), VALUE(n == CUDART_VERSION);
  CALL(cudaDriverGetVersion(&m)), VALUE(m >= n);
  CALL(cudaGetDeviceFlags(&flags)), VALUE(flags);
  CALL(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  CALL(cudaGetDeviceFlags(&flags)), VALUE(flags);
  CALL(cudaSetDeviceFlags(cudaDeviceMapHost));
  CALL(cudaSetDeviceFlags(0x10000));
  CALL(cudaMemGetInfo(&size, &total)), VALUE(size > 0 && size <= total);
  CALL(cudaDeviceGetStreamPriorityRange(&n, &m)), VALUE(n), VALUE(m);
  CALL(cudaDeviceCanAccessPeer(&n, 0, 0)), VALUE(n);
  CALL(cudaDeviceCanAccessPeer(&n, 0, 1));
  CALL(cudaDeviceGetCacheConfig(&cache)), VALUE(cache);
  CALL(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
  CALL(cudaDeviceGetCacheConfig(&cache)), VALUE(cache);
  CALL(cudaDeviceGetLimit(&size, cudaLimitStackSize)), VALUE(size);
  CALL(cudaDeviceGetLimit(&size, cudaLimitPrintfFifoSize)), VALUE(size);
  CALL(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize)), VALUE(size);
  CALL(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  CALL(cudaDeviceGetLimit(&size, cudaLimitStackSize)), VALUE(size);
  CALL(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 << 20));
  CALL(cudaDeviceGetLimit(&size, cudaLimitPrintfFifoSize)), VALUE(size);
  CALL(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  CALL(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize)), VALUE(size);
  CALL(cudaDeviceGetLimit(&size, static_cast<cudaLimit>(99)));
  CALL(cudaDeviceSetLimit(static_cast<cudaLimit>(99), 1));
}

void launches() {
  int* data = device_ints(32);
  int value = 7;
  void* arguments[] = {&data, &value};
  LAUNCH(nothing<<<1, 1024>>>());
  LAUNCH(nothing<<<0, 32>>>());
  LAUNCH(nothing<<<1, 0>>>());
  LAUNCH(nothing<<<1, 1025>>>());
  LAUNCH(nothing<<<1, dim3(32, 33)>>>());
  LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
  LAUNCH(nothing<<<dim3(1, 1, 65536), 1>>>());
  LAUNCH(nothing<<<0x80000000U, 1>>>());
  LAUNCH(nothing<<<1, 1, 49152>>>());
  LAUNCH(nothing<<<1, 1, 49153>>>());
  LAUNCH(tiled<<<1, 32, 32768>>>(data));
  LAUNCH(tiled<<<1, 32, 32769>>>(data));
  LAUNCH(bounded<<<1, 128>>>());
  LAUNCH(bounded<<<1, 129>>>());
  CALL(cudaLaunchKernel(fill, 1, 32, arguments)), VALUE(fetch(data + 3));
  CALL(cudaLaunchKernel(fill, 1, 2000, arguments));
  CALL(cudaLaunchKernel(fetch, 1, 32, arguments));
  cudaLaunchConfig_t config = {};
  config.gridDim = 1;
  config.blockDim = 32;
  CALL(cudaLaunchKernelEx(&config, fill, data, 20)), VALUE(fetch(data + 3));
  config.blockDim = 2000;
  CALL(cudaLaunchKernelEx(&config, fill, data, 20));
  CALL(cudaLaunchCooperativeKernel(nothing, 264, 1024, nullptr));
  CALL(cudaLaunchCooperativeKernel(nothing, 265, 1024, nullptr));
  CALL(cudaLaunchCooperativeKernel(nothing, 1, 1025, nullptr));
  cudaLaunchAttribute together = {};
  together.id = cudaLaunchAttributeCooperative;
  together.val.cooperative = 1;
  config = {dim3(265), dim3(1024), 0, nullptr, &together, 1};
  CALL(cudaLaunchKernelEx(&config, nothing));
  CALL(cudaDeviceSynchronize());
}

void kernels() {
  constexpr auto most_shared = cudaFuncAttributeMaxDynamicSharedMemorySize;
  constexpr auto carveout = cudaFuncAttributePreferredSharedMemoryCarveout;
  cudaFuncAttributes a;
  int n = -1;
  int m = -1;
  CALL(cudaFuncGetAttributes(&a, tiled));
  VALUE(a.sharedSizeBytes), VALUE(a.localSizeBytes), VALUE(a.maxThreadsPerBlock);
  VALUE(a.maxDynamicSharedSizeBytes), VALUE(a.numRegs), VALUE(a.constSizeBytes);
  VALUE(a.ptxVersion), VALUE(a.binaryVersion), VALUE(a.preferredShmemCarveout);
  CALL(cudaFuncGetAttributes(&a, bounded)), VALUE(a.maxThreadsPerBlock);
  CALL(cudaFuncGetAttributes(&a, fetch));
  CALL(cudaFuncGetAttributes(nullptr, tiled));
  for (int threads : {1, 32, 33, 96, 256, 700, 1024, 1025}) {
    std::printf("blocks of %d:", threads);
    for (size_t shared : {0, 1, 7000, 20000, 32768, 32769, 49152, 49153, 300000}) {
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, nothing, threads, shared);
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&m, tiled, threads, shared);
      std::printf(" %d/%d", n, m);
    }
    std::printf("\n");
  }
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, bounded, 256, 0)), VALUE(n);
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, nothing, 0, 0));
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, nothing, -1, 0));
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, fetch, 32, 0));
  CALL(cudaOccupancyMaxPotentialBlockSize(&n, &m, tiled)), VALUE(n), VALUE(m);
  CALL(cudaOccupancyMaxPotentialBlockSize(&n, &m, bounded)), VALUE(n), VALUE(m);
  CALL(cudaFuncSetAttribute(tiled, most_shared, 216064));
  CALL(cudaFuncSetAttribute(tiled, most_shared, 216065));
  CALL(cudaFuncSetAttribute(tiled, most_shared, -1));
  CALL(cudaFuncGetAttributes(&a, tiled)), VALUE(a.maxDynamicSharedSizeBytes);
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, tiled, 32, 90000)), VALUE(n);
  LAUNCH(tiled<<<1, 32, 216064>>>(nullptr));
  CALL(cudaFuncSetAttribute(tiled, most_shared, 100));
  LAUNCH(tiled<<<1, 32, 101>>>(nullptr));
  CALL(cudaFuncSetAttribute(tiled, carveout, 50));
  CALL(cudaFuncSetAttribute(tiled, carveout, 101));
  CALL(cudaFuncSetCacheConfig(tiled, cudaFuncCachePreferL1));
  CALL(cudaFuncSetCacheConfig(fetch, cudaFuncCachePreferL1));
}

void allocations() {
  int local = 0;
  int* data = &local;
  int* pinned = &local;
  void* variable = nullptr;
  CALL(cudaMalloc(&data, 0)), VALUE(data == nullptr);
  data = &local;
  CALL(cudaMalloc(&data, size_t{1} << 46)), VALUE(data == nullptr);
  CALL(cudaMalloc(&data, ~size_t{0}));
  CALL(cudaMalloc(nullptr, 4));
  CALL(cudaMalloc(&data, 100)), VALUE(reinterpret_cast<std::uintptr_t>(data) % 256);
  CALL(cudaFree(nullptr));
  CALL(cudaFree(&local));
  CALL(cudaFree(data + 1));
  CALL(cudaFreeHost(data));
  CALL(cudaFree(data));
  CALL(cudaFree(data));
  CALL(cudaMallocHost(&pinned, 0)), VALUE(pinned == nullptr);
  CALL(cudaHostAlloc(&pinned, 100, 0x100));
  CALL(cudaMallocHost(&pinned, 100));
  CALL(cudaFree(pinned));
  CALL(cudaMallocHost(&pinned, 100));
  CALL(cudaFreeHost(nullptr));
  CALL(cudaFreeHost(&local));
  CALL(cudaFreeHost(pinned));
  CALL(cudaFreeHost(pinned));
  CALL(cudaMallocManaged(&data, 0)), VALUE(data == nullptr);
  CALL(cudaMallocManaged(&data, 100, 0));
  CALL(cudaMallocManaged(&data, 100));
  CALL(cudaFreeHost(data));
  CALL(cudaFree(data));
  CALL(cudaGetSymbolAddress(&variable, table));
  CALL(cudaFree(variable));
  CALL(cudaMallocAsync(&data, 100, nullptr));
  CALL(cudaFreeAsync(data, nullptr));
  CALL(cudaFreeAsync(nullptr, nullptr));
}

void copies() {
  int host[256] = {10, 11, 12, 13};
  int other[256] = {};
  int* a = device_ints(128);
  int* b = device_ints(128);
  CALL(cudaMemcpy(a, host, 512, to_device));
  CALL(cudaMemcpy(b, a + 1, 8, on_device));
  CALL(cudaMemcpy(other, b, 8, to_host)), VALUE(other[1]);
  CALL(cudaMemcpy(other, host, 16, on_host)), VALUE(other[3]);
  CALL(cudaMemcpyPeer(b, 0, a + 3, 0, 4)), VALUE(fetch(b));
  CALL(cudaMemcpy(nullptr, nullptr, 0, to_device));
  CALL(cudaMemcpy(nullptr, host, 4, to_device));
  CALL(cudaMemcpy(a, nullptr, 4, to_device));
  CALL(cudaMemcpy(nullptr, a, 4, to_host));
  CALL(cudaMemcpy(a, host, 513, to_device));
  CALL(cudaMemcpy(other, a + 1, 512, to_host));
  CALL(cudaMemcpy(a, b, 1024, on_device));
  CALL(cudaMemcpy(a, host, 4, static_cast<cudaMemcpyKind>(7)));
  CALL(cudaMemcpy(a, host, 0, static_cast<cudaMemcpyKind>(7)));
  CALL(cudaMemcpy(other, a, 4, to_device));
  CALL(cudaMemcpy(other, a, 4, on_device));
  CALL(cudaMemcpy(other, a, 4, on_host));
  CALL(cudaMemcpy(a, host, 4, to_host));
  CALL(cudaMemcpy(a, host, 4, on_device));
  CALL(cudaMemcpy(a, host, 4, on_host));
  CALL(cudaMemcpy(b, a, 4, to_device));
  CALL(cudaMemcpy(b, a, 4, to_host));
  CALL(cudaMemcpy(b, a, 4, on_host));
  CALL(cudaMemcpy(other, host, 4, to_device));
  CALL(cudaMemcpy(other, host, 4, to_host));
  CALL(cudaMemcpy(other, host, 4, on_device));
  CALL(cudaMemset(a, 0x101, 6)), VALUE(fetch(a + 1));
  CALL(cudaMemset(nullptr, 0, 0));
  CALL(cudaMemset(nullptr, 0, 4));
  CALL(cudaMemset(host, 0, 4));
  CALL(cudaMemset(a, 0, 513));
  CALL(cudaFree(a));
  CALL(cudaMemcpy(a, host, 4, to_device));
  CALL(cudaMemset(a, 0, 4));
}

void pitched() {
  int host[3][5] = {{1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}, {11, 12, 13, 14, 15}};
  int back[3][6] = {};
  int* rows = nullptr;
  int* dense = device_ints(15);
  size_t pitch = 0;
  CALL(cudaMallocPitch(&rows, &pitch, 513, 2)), VALUE(pitch);
  CALL(cudaMallocPitch(&rows, &pitch, 0, 2)), VALUE(pitch), VALUE(rows == nullptr);
  CALL(cudaMallocPitch(&rows, &pitch, size_t{1} << 40, size_t{1} << 40));
  CALL(cudaMallocPitch(&rows, nullptr, 20, 3));
  CALL(cudaMallocPitch(&rows, &pitch, 20, 3)), VALUE(pitch);
  CALL(cudaMemcpy2D(rows, pitch, host, 20, 20, 3, to_device)), VALUE(fetch(rows + 129));
  CALL(cudaMemset2D(rows + 1, pitch, 0, 8, 2));
  CALL(cudaMemcpy2D(back, 24, rows, pitch, 20, 3, to_host));
  VALUE(back[1][0]), VALUE(back[1][2]), VALUE(back[1][3]), VALUE(back[1][5]), VALUE(back[2][1]);
  CALL(cudaMemcpy2DAsync(dense, 20, rows, pitch, 20, 3, on_device)), VALUE(fetch(dense + 14));
  CALL(cudaMemcpy2D(back, 24, host, 20, 20, 3, on_host)), VALUE(back[1][2]);
  CALL(cudaMemcpy2D(rows, pitch, host, 20, 0, 3, to_device));
  CALL(cudaMemcpy2D(rows, pitch, host, 16, 20, 3, to_device));
  CALL(cudaMemcpy2D(rows, 16, host, 20, 20, 3, to_device));
  CALL(cudaMemcpy2D(rows, pitch, host, 16, 20, 1, to_device));
  CALL(cudaMemcpy2D(rows, pitch, host, 4, 4, 4, to_device));
  CALL(cudaMemset2D(rows, 16, 0, 20, 3));
  CALL(cudaMemset2D(rows, 16, 0, 20, 1));
  CALL(cudaMemset2DAsync(rows, pitch, 0, 20, 4));
}

void symbols() {
  int host[8] = {2, 3, 4, 5};
  int* address = nullptr;
  size_t size = 0;
  CALL(cudaMemcpyToSymbol(factors, host, 16));
  CALL(cudaMemcpyToSymbolAsync(factors, host, 4, 12));
  LAUNCH(scale<<<1, 4>>>());
  CALL(cudaMemcpyFromSymbol(host, table, 8, 8)), VALUE(host[0]), VALUE(host[1]);
  CALL(cudaGetSymbolSize(&size, table)), VALUE(size);
  CALL(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), table)), VALUE(fetch(address));
  CALL(cudaMemcpyToSymbol(factors, address, 16, 0, on_device));
  CALL(cudaMemcpyToSymbol(factors, host, 20));
  CALL(cudaMemcpyToSymbol(factors, host, 8, 12));
  CALL(cudaMemcpyToSymbol(factors, host, 4, size_t{1} << 28));
  CALL(cudaMemcpyFromSymbol(host, table, 20));
  CALL(cudaMemcpyToSymbol(factors, host, 4, 0, to_host));
  CALL(cudaMemcpyFromSymbol(host, table, 4, 0, to_device));
  CALL(cudaMemcpyToSymbol(host, host, 4));
  CALL(cudaMemcpyToSymbol("factors", host, 4));
  CALL(cudaGetSymbolSize(&size, host));
  CALL(cudaMemcpy(table, host, 4, to_device));
  VALUE(tally);
  tally = 10;
  LAUNCH(count<<<2, 32>>>());
  CALL(cudaDeviceSynchronize()), VALUE(tally);
  CALL(cudaMemcpyFromSymbol(host, tally, 4)), VALUE(host[0]);
}

void describe(const char* what, const void* pointer) {
  cudaPointerAttributes a = {};
  const cudaError_t result = cudaPointerGetAttributes(&a, pointer);
  const auto kind = [&](void* p) {
    return p == nullptr ? "null" : p == pointer ? "same" : "other";
  };
  std::printf("%s: %s, type %d, device %d, device pointer %s, host pointer %s\n", what,
              cudaGetErrorName(result), a.type, a.device, kind(a.devicePointer),
              kind(a.hostPointer));
}

void host_memory() {
  int* pinned = nullptr;
  int* mapped = nullptr;
  int* data = device_ints(32);
  int* plain = static_cast<int*>(std::calloc(4096, sizeof(int)));
  unsigned flags = 99;
  CALL(cudaHostAlloc(&pinned, 128, cudaHostAllocMapped));
  CALL(cudaHostGetFlags(&flags, pinned)), VALUE(flags);
  CALL(cudaHostGetFlags(&flags, plain));
  CALL(cudaHostGetDevicePointer(&mapped, pinned + 1, 0)), VALUE(mapped == pinned + 1);
  CALL(cudaHostGetDevicePointer(&mapped, pinned, 1));
  CALL(cudaHostGetDevicePointer(&mapped, plain, 0));
  CALL(cudaHostGetDevicePointer(&mapped, data, 0));
  LAUNCH(fill<<<1, 32>>>(pinned, 100));
  CALL(cudaDeviceSynchronize()), VALUE(pinned[31]);
  CALL(cudaMemset(pinned, 0, 128));
  CALL(cudaDeviceSynchronize()), VALUE(pinned[31]);
  CALL(cudaMemcpy(data, pinned, 128, on_device));
  describe("device", data + 1);
  describe("pinned", pinned + 1);
  describe("plain", plain);
  describe("null", nullptr);
  CALL(cudaHostUnregister(plain));
  CALL(cudaHostRegister(nullptr, 128, 0));
  CALL(cudaHostRegister(plain, 0, 0));
  CALL(cudaHostRegister(pinned, 128, 0));
  CALL(cudaHostRegister(plain, 8192, cudaHostRegisterMapped));
  CALL(cudaHostRegister(plain + 4, 128, 0));
  CALL(cudaHostGetDevicePointer(&mapped, plain, 0));
  describe("registered", plain);
  plain[40] = 9;
  LAUNCH(fill<<<1, 32>>>(mapped, 200));
  CALL(cudaDeviceSynchronize()), VALUE(plain[31]), VALUE(plain[40]);
  CALL(cudaMemcpyAsync(data, plain + 20, 128, to_device)), VALUE(fetch(data + 20));
  CALL(cudaHostUnregister(plain + 4));
  CALL(cudaHostUnregister(plain)), VALUE(plain[31]);
  CALL(cudaFree(data));
  describe("freed", data);
}

#if CUDART_VERSION >= 13000
cudaMemLocation place(int device) {
  return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}
cudaError_t prefetch(void* data, size_t bytes, int device) {
  return cudaMemPrefetchAsync(data, bytes, place(device), 0);
}
#else
int place(int device) { return device; }
cudaError_t prefetch(void* data, size_t bytes, int device) {
  return cudaMemPrefetchAsync(data, bytes, device);
}
#endif

void managed() {
  int* shared = nullptr;
  int* data = device_ints(32);
  CALL(cudaMallocManaged(&shared, 4096));
  describe("managed", shared + 1);
  describe("variable", &tally);
  CALL(cudaMemAdvise(shared, 4096, cudaMemAdviseSetPreferredLocation, place(0)));
  CALL(cudaMemAdvise(shared, 4096, cudaMemAdviseSetAccessedBy, place(cudaCpuDeviceId)));
  CALL(cudaMemAdvise(shared, 4096, cudaMemAdviseSetPreferredLocation, place(3)));
  CALL(cudaMemAdvise(shared, 4096, static_cast<cudaMemoryAdvise>(77), place(0)));
  CALL(cudaMemAdvise(data, 128, cudaMemAdviseSetReadMostly, place(0)));
  VALUE(prefetch(shared, 4096, 0));
  LAUNCH(fill<<<1, 32>>>(shared, 1));
  VALUE(prefetch(shared, 4096, cudaCpuDeviceId));
  CALL(cudaStreamAttachMemAsync(nullptr, shared, 0, cudaMemAttachGlobal));
  CALL(cudaDeviceSynchronize()), VALUE(shared[31]);
  CALL(cudaMemcpy(data, shared, 128, to_device));
  CALL(cudaMemcpy(shared + 32, data, 128, to_host)), VALUE(shared[63]);
  VALUE(prefetch(shared, 4096, 3));
  VALUE(prefetch(shared, 0, 0));
  VALUE(prefetch(shared, 1 << 30, 0));
  VALUE(prefetch(data, 128, 0));
}

void CUDART_CB add_one(void* number) { ++*static_cast<int*>(number); }
void CUDART_CB add_status(cudaStream_t /*stream*/, cudaError_t status, void* number) {
  *static_cast<int*>(number) += 10 + status;
}

void streams() {
  cudaStream_t s = nullptr;
  cudaStream_t t = nullptr;
  unsigned flags = 99;
  int n = 99;
  CALL(cudaStreamCreate(nullptr));
  CALL(cudaStreamCreateWithFlags(&s, 8));
  CALL(cudaStreamCreate(&s));
  CALL(cudaStreamGetFlags(s, &flags)), VALUE(flags);
  CALL(cudaStreamGetPriority(s, &n)), VALUE(n);
  CALL(cudaStreamCreateWithPriority(&t, cudaStreamNonBlocking, -100));
  CALL(cudaStreamGetFlags(t, &flags)), VALUE(flags);
  CALL(cudaStreamGetPriority(t, &n)), VALUE(n);
  CALL(cudaStreamDestroy(t));
  CALL(cudaStreamCreateWithPriority(&t, 0, 100));
  CALL(cudaStreamGetPriority(t, &n)), VALUE(n);
  CALL(cudaStreamGetFlags(nullptr, &flags)), VALUE(flags);
  CALL(cudaStreamGetFlags(cudaStreamPerThread, &flags)), VALUE(flags);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusActive;
  CALL(cudaStreamIsCapturing(s, &capture)), VALUE(capture);
  LAUNCH(nothing<<<1, 1, 0, cudaStreamPerThread>>>());
  LAUNCH(nothing<<<1, 1, 0, cudaStreamLegacy>>>());
  n = 0;
  CALL(cudaLaunchHostFunc(s, add_one, &n));
  CALL(cudaStreamAddCallback(s, add_status, &n, 0));
  CALL(cudaStreamAddCallback(s, add_status, &n, 1));
  CALL(cudaStreamAddCallback(s, nullptr, &n, 0));
  CALL(cudaStreamSynchronize(s)), VALUE(n);
  CALL(cudaStreamQuery(s));
  CALL(cudaStreamDestroy(s));
  CALL(cudaStreamDestroy(nullptr));
  CALL(cudaStreamDestroy(cudaStreamPerThread));
}

void events() {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaEvent_t untimed = nullptr;
  float ms = -1;
  CALL(cudaEventCreate(nullptr));
  CALL(cudaEventCreateWithFlags(&start, 0x100));
  CALL(cudaEventCreate(&start));
  CALL(cudaEventCreateWithFlags(&end, cudaEventBlockingSync));
  CALL(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  CALL(cudaEventQuery(start));
  CALL(cudaEventSynchronize(start));
  CALL(cudaStreamWaitEvent(nullptr, start));
  CALL(cudaStreamWaitEvent(nullptr, start, 8));
  CALL(cudaEventElapsedTime(&ms, start, end));
  CALL(cudaEventRecord(start));
  CALL(cudaEventSynchronize(start));
  CALL(cudaEventElapsedTime(&ms, start, end));
  LAUNCH(nothing<<<1000, 32>>>());
  CALL(cudaEventRecordWithFlags(end, nullptr, 0));
  CALL(cudaEventRecord(untimed));
  CALL(cudaEventSynchronize(untimed));
  CALL(cudaEventQuery(end));
  CALL(cudaEventElapsedTime(&ms, start, end)), VALUE(ms > 0);
  CALL(cudaEventElapsedTime(&ms, end, start)), VALUE(ms < 0);
  CALL(cudaEventElapsedTime(&ms, start, start)), VALUE(ms == 0);
  CALL(cudaEventElapsedTime(&ms, start, untimed));
  CALL(cudaEventElapsedTime(nullptr, start, end));
  CALL(cudaEventElapsedTime(&ms, nullptr, end));
  CALL(cudaEventRecord(nullptr));
  CALL(cudaEventSynchronize(nullptr));
  CALL(cudaEventQuery(nullptr));
  CALL(cudaStreamWaitEvent(nullptr, nullptr));
  CALL(cudaEventDestroy(nullptr));
  CALL(cudaEventDestroy(start));
}

void reset() {
  int* data = device_ints(32);
  int value = 50;
  size_t size = 0;
  CALL(cudaMemcpyToSymbol(table, &value, 4));
  CALL(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  CALL(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  cudaSetDevice(7);
  CALL(cudaDeviceReset());
  CALL(cudaMemset(data, 0, 4));
  CALL(cudaFree(data));
  CALL(cudaMemcpyFromSymbol(&value, table, 4)), VALUE(value);
  CALL(cudaDeviceGetLimit(&size, cudaLimitStackSize)), VALUE(size);
  LAUNCH(nothing<<<1, 1, 60000>>>());
}

// What each call says once a kernel has crashed.
template <class Crash>
void after(Crash crash) {
  int* data = device_ints(32);
  int n = 0;
  size_t size = 0;
  cudaEvent_t event = nullptr;
  cudaStream_t stream = nullptr;
  cudaDeviceProp p;
  cudaFuncAttributes a;
  cudaEventCreate(&event);
  crash(data);
  VALUE(cudaGetLastError());
  VALUE(cudaDeviceSynchronize());
  VALUE(cudaPeekAtLastError());
  VALUE(cudaGetLastError());
  VALUE(cudaGetLastError());
  VALUE(cudaMemcpy(&n, data, 4, to_host));
  VALUE(cudaMemset(data, 0, 4));
  VALUE(cudaFree(data));
  VALUE(cudaFree(nullptr));
  VALUE(cudaMalloc(&data, 4));
  VALUE(cudaMallocHost(&data, 4));
  VALUE(cudaMemGetInfo(&size, &size));
  VALUE(cudaGetSymbolSize(&size, table));
  VALUE(cudaFuncGetAttributes(&a, nothing));
  VALUE(cudaStreamCreate(&stream));
  VALUE(cudaStreamQuery(nullptr));
  VALUE(cudaEventRecord(event));
  VALUE(cudaEventSynchronize(event));
  VALUE(cudaEventDestroy(event));
  VALUE(cudaEventCreate(&event));
  VALUE(cudaGetDeviceCount(&n));
  VALUE(cudaGetDevice(&n));
  VALUE(cudaSetDevice(0));
  VALUE(cudaGetDeviceProperties(&p, 0));
  VALUE(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
  VALUE(cudaGetLastError());
  nothing<<<1, 1>>>();
  VALUE(cudaGetLastError());
  VALUE(cudaDeviceReset());
  VALUE(cudaGetLastError());
  VALUE(cudaMalloc(&data, 4));
}

int* off_by_a_byte(int* data) { return reinterpret_cast<int*>(reinterpret_cast<char*>(data) + 1); }

void volumes() {
  int host[4][3][5] = {};
  for (int i = 0; i < 60; ++i) host[i / 15][i / 5 % 3][i % 5] = i;
  const cudaExtent extent = make_cudaExtent(sizeof host[0][0], 3, 4);
  cudaPitchedPtr volume = {};
  CALL(cudaMalloc3D(&volume, extent)), VALUE(volume.pitch), VALUE(volume.xsize),
      VALUE(volume.ysize);
  CALL(cudaMemset3D(volume, 1, extent));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(host, sizeof host[0][0], 5, 3);
  copy.srcPos = make_cudaPos(sizeof(int), 0, 1);
  copy.dstPtr = volume;
  copy.dstPos = make_cudaPos(0, 1, 2);
  copy.extent = make_cudaExtent(2 * sizeof(int), 2, 2);
  copy.kind = to_device;
  CALL(cudaMemcpy3D(&copy));
  copy = {nullptr, {}, volume, nullptr, {}, copy.srcPtr, extent, to_host};
  CALL(cudaMemcpy3DAsync(&copy)), CALL(cudaDeviceSynchronize());
  EACH(host[1][1]), EACH(host[2][1]), EACH(host[3][2]);
  copy.extent.width = 2 * volume.pitch;
  CALL(cudaMemcpy3D(&copy));
  CALL(cudaMemcpy3D(nullptr));
  CALL(cudaMalloc3D(nullptr, extent));
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // Textbooks still set the bank size.
void hints() {
  int device = -1;
  size_t size = 0;
  const cudaDeviceProp wishes = {};
  CALL(cudaChooseDevice(&device, &wishes)), VALUE(device);
  CALL(cudaChooseDevice(&device, nullptr));
  CALL(cudaInitDevice(0, 0, 0));
  CALL(cudaInitDevice(9, 0, 0));
  CALL(cudaDeviceEnablePeerAccess(0, 0));
  CALL(cudaDeviceEnablePeerAccess(9, 0));
  CALL(cudaDeviceDisablePeerAccess(0));
  CALL(cudaDeviceDisablePeerAccess(9));
  cudaSharedMemConfig banks = cudaSharedMemBankSizeDefault;
  CALL(cudaDeviceGetSharedMemConfig(&banks)), VALUE(banks);
  CALL(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
  CALL(cudaDeviceGetSharedMemConfig(&banks)), VALUE(banks);
  CALL(cudaFuncSetSharedMemConfig(nothing, cudaSharedMemBankSizeEightByte));
  CALL(cudaDeviceGetLimit(&size, cudaLimitDevRuntimePendingLaunchCount)), VALUE(size);
  CALL(cudaDeviceGetLimit(&size, cudaLimitMaxL2FetchGranularity)), VALUE(size);
  CALL(cudaDeviceGetLimit(&size, cudaLimitPersistingL2CacheSize)), VALUE(size);
  CALL(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 20));
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamAttrValue value = {};
  value.accessPolicyWindow = {device_ints(64), 256, 1, cudaAccessPropertyPersisting,
                              cudaAccessPropertyNormal};
  CALL(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
  CALL(cudaCtxResetPersistingL2Cache());
  BEFORE_13(CALL(cudaThreadSynchronize()); CALL(cudaThreadExit());)
}

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> parts = {
      {"errors", errors},
      {"properties", properties},
      {"attributes", attributes},
      {"devices", devices},
      {"launches", launches},
      {"kernels", kernels},
      {"allocations", allocations},
      {"copies", copies},
      {"pitched", pitched},
      {"volumes", volumes},
      {"hints", hints},
      {"symbols", symbols},
      {"host_memory", host_memory},
      {"managed", managed},
      {"streams", streams},
      {"events", events},
      {"reset", reset},
      {"after_null_pointer", [] { after([](int*) { fill<<<1, 1>>>(nullptr, 0); }); }},
      {"after_misalignment", [] { after([](int* p) { fill<<<1, 1>>>(off_by_a_byte(p), 0); }); }},
      {"after_assertion", [] { after([](int*) { insist<<<1, 1>>>(0); }); }},
      {"after_trap", [] { after([](int*) { give_up<<<1, 1>>>(); }); }}};
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (argc == 2) {
    parts.at(argv[1])();
  } else {
    for (const auto& part : parts) std::printf("%s\n", part.first.c_str());
  }
}
