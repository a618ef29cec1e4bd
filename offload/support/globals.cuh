// A helper that runs on both sides reads a global variable through this. The device has a copy,
// which is brought up to date before each launch.
#ifdef __CUDA_ARCH__
#define GPU_GLOBAL(name) name##_on_device
#else
#define GPU_GLOBAL(name) name
#endif
