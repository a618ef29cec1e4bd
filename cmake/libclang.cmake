# Sets LIBCLANG_INCLUDE_DIR and LIBCLANG_LIBRARY where there is a libclang that the compiler can link.
# Debian keeps each version in a folder of its own, which ignoring /usr would not hide.
if(NOT "/usr" IN_LIST CMAKE_IGNORE_PREFIX_PATH)
  file(GLOB clang_folders /usr/lib/llvm-*)
  list(SORT clang_folders COMPARE NATURAL ORDER DESCENDING)
endif()
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h PATHS ${clang_folders} PATH_SUFFIXES include)
if(LIBCLANG_INCLUDE_DIR)
  find_library(LIBCLANG_LIBRARY clang HINTS ${LIBCLANG_INCLUDE_DIR}/../lib)
endif()
