// Empty on purpose: clang 14's CUDA support includes this header, which CUDA 12 removed.
