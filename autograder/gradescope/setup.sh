#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail

here=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")
# Outside root's home, where a separate user could not reach the compilers.
export XDG_DATA_HOME=/opt
# One compiler can take most of 768 MB.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-1}

# Ubuntu 22.04's CMake and nvcc are too old, so the launcher takes them from conda-forge.
if ! type -P micromamba >/dev/null && ! type -P mamba >/dev/null && ! type -P conda >/dev/null; then
  if ! type -P curl >/dev/null; then
    apt-get update
    apt-get install --yes --no-install-recommends ca-certificates curl
  fi
  curl --fail --location --retry 3 --output "$here/miniforge.sh" \
    "https://github.com/conda-forge/miniforge/releases/latest/download/Miniforge3-Linux-$(uname -m).sh"
  bash "$here/miniforge.sh" -b -p /opt/miniforge
  rm "$here/miniforge.sh"
  export CONDA_EXE=/opt/miniforge/bin/conda
fi

# This installs and builds. What does not work then fails the image, not a student's submission.
bash "$here/course/gpulab" doctor </dev/null
