// Runs programs that were built as shared libraries in one process, since ncu is slow to start.
// Usage: run_programs LIBRARY SCALE [LIBRARY SCALE]...
#include <dlfcn.h>

#include <cstdio>

int main(int argc, char** argv) {
  for (int i = 1; i + 1 < argc; i += 2) {
    void* library = dlopen(argv[i], RTLD_NOW);
    void* entry = library != nullptr ? dlsym(library, "main") : nullptr;
    if (entry == nullptr) {
      std::fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    std::printf("# %s %s\n", argv[i], argv[i + 1]);
    if (reinterpret_cast<int (*)(int, char**)>(entry)(2, argv + i) != 0) return 1;
  }
}
