# Libraries must come from where the compiler comes from. conda's need its own libstdc++, and a
# base environment on the PATH holds fmt and yaml-cpp even if its owner never asked for them.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
cmake_path(GET compiler_folder PARENT_PATH compiler_prefix)
if(EXISTS "${compiler_prefix}/conda-meta")
  list(PREPEND CMAKE_PREFIX_PATH "${compiler_prefix}")
  list(APPEND CMAKE_IGNORE_PREFIX_PATH /usr/local /usr /)
endif()

cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST path_folders)
foreach(folder IN LISTS path_folders)
  cmake_path(GET folder PARENT_PATH prefix)
  if(EXISTS "${prefix}/conda-meta" AND NOT prefix STREQUAL compiler_prefix)
    list(APPEND CMAKE_IGNORE_PREFIX_PATH "${prefix}")
  endif()
endforeach()
