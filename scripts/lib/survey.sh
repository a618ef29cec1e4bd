# shellcheck shell=bash
# Finds out what this machine has. Changes nothing outside build/probe and needs no network.
# shellcheck disable=SC2034 # The results are read in the other files of this folder.
: "${root:?}"

# The tests put a made-up machine's /usr/local, /proc and /var here.
system=${GPULAB_TEST_SYSTEM-}

oldest_cmake=3.25
oldest_gxx=12
oldest_nvcc=12.0
# By the names that find_package knows.
libraries=(fmt yaml-cpp nlohmann_json CLI11)
[[ -e $root/handout.yaml ]] || libraries+=(GTest) # A handout has no tests.

# version_at_least VERSION OLDEST, by their first two numbers.
version_at_least() {
  local pattern='^([0-9]+)(\.([0-9]+))?' text numbers=()
  for text in "$1" "$2"; do
    [[ $text =~ $pattern ]] || return 1
    numbers+=($((10#${BASH_REMATCH[1]} * 1000 + 10#${BASH_REMATCH[3]:-0})))
  done
  ((numbers[0] >= numbers[1]))
}

nvcc_version() { "$1" --version 2>/dev/null | sed -n 's/.*release \([0-9.]*\).*/\1/p'; }

on_wsl() { grep -qis microsoft "$system/proc/version"; }

is_missing() { [[ " ${missing[*]} " == *" $1 "* ]]; }

describe_missing() {
  local need text=''
  for need in "${missing[@]}"; do
    case $need in
      cmake) need="CMake $oldest_cmake or newer" ;;
      build-tool) need="Ninja or Make" ;;
      compiler) need="g++ $oldest_gxx or newer" ;;
      host-compiler) need="a g++ that nvcc accepts" ;;
      nvcc) need="nvcc $oldest_nvcc or newer" ;;
    esac
    text+="${text:+, }$need"
  done
  echo "$text"
}

# Prints each program that the names or paths stand for, best first, and once each.
list_programs() {
  local name path
  local -A seen=()
  for name; do
    while IFS= read -r path; do
      [[ $path == /* ]] || path=$PWD/$path
      [[ -z $tools_folder || $path == "$tools_folder"/* ]] || continue
      name=$(readlink -f "${path%/*}")/${path##*/}
      [[ -n ${seen[$name]-} ]] || echo "$path"
      seen[$name]=1
    done < <(type -aP -- "$name")
  done
}

find_cmake() {
  local version
  while IFS= read -r cmake; do
    version=$("$cmake" --version 2>/dev/null | sed -n 's/^cmake version //p')
    version_at_least "$version" "$oldest_cmake" && [[ -x ${cmake%/*}/ctest ]] && return
    survey_notes+=("$cmake (version ${version:-unknown}) is too old or has no ctest beside it")
  done < <(list_programs cmake)
  cmake=''
  return 1
}

# Ninja 1.11 misreads a path with one of these signs, and then rebuilds everything every time.
find_generator() {
  generator='Unix Makefiles'
  if [[ $root == *[\'\&\?]* ]] && have make; then return; fi
  if have ninja; then generator=Ninja; else have make; fi
}

find_compilers() {
  local compiler
  compilers=()
  while IFS= read -r compiler; do
    if version_at_least "$("$compiler" -dumpfullversion 2>/dev/null)" "$oldest_gxx"; then
      compilers+=("$compiler")
    fi
  done < <(list_programs "${CXX:-g++}" g++ g++-{15..12})
  cxx=${compilers[0]-}
  [[ -n $cxx ]]
}

# Sets nvcc and cxx to the first pair that compiles a kernel. Failing that, nvcc is the first one
# that lacks only a compiler which it supports.
find_nvcc() {
  local candidate version compiler is_broken
  nvcc=''
  while IFS= read -r candidate; do
    version=$(nvcc_version "$candidate")
    if [[ -z $version ]]; then
      survey_notes+=("$candidate does not run")
      continue
    elif ! version_at_least "$version" "$oldest_nvcc"; then
      survey_notes+=("$candidate (version $version) is too old")
      continue
    fi
    is_broken=false
    for compiler in "${compilers[@]}"; do
      if "$candidate" -ccbin "$compiler" -std=c++17 -c "$root/cmake/probe/kernel.cu" \
        -o "$probe/kernel.o" </dev/null >"$probe/nvcc.log" 2>&1; then
        nvcc=$candidate cxx=$compiler
        return
      fi
      survey_notes+=("$candidate fails with $compiler: $(grep -m 1 -Ei 'error|fatal' "$probe/nvcc.log")")
      grep -q 'unsupported GNU version' "$probe/nvcc.log" || is_broken=true
    done
    $is_broken || nvcc=${nvcc:-$candidate}
  done < <(list_programs "${CUDACXX:-nvcc}" ${CUDA_HOME:+"$CUDA_HOME/bin/nvcc"} nvcc \
    "$system"/{usr/local/cuda,opt/cuda}/bin/nvcc "$system"/usr/local/cuda-*/bin/nvcc)
  return 1
}

# Only CMake can tell where it will look. Without it the package manager is asked for them all.
find_libraries() {
  local names list
  printf -v list '%s;' "${libraries[@]}"
  if [[ -n $cmake && -n $cxx ]] && ! is_missing build-tool && ! is_missing binutils; then
    if "$cmake" -S "$root/cmake/probe" -B "$probe/libraries" -G "$generator" \
      -DCMAKE_CXX_COMPILER="$cxx" -DLIBRARIES="${list%;}" </dev/null >"$probe/cmake.log" 2>&1; then
      mapfile -t names < <(sed -n 's/^-- missing library: //p' "$probe/cmake.log")
      missing+=("${names[@]}")
      return
    fi
    survey_notes+=("CMake cannot build with $cxx: see $probe/cmake.log")
    missing+=(compiler)
  fi
  libraries_unknown=true
}

# survey [FOLDER]: sets cmake, cxx, nvcc and generator, from FOLDER alone if one is named.
# Fails if anything is missing, and lists that in `missing`.
survey() {
  local probe=$root/build/probe PATH=${1:+$1:}$PATH
  tools_folder=${1-} missing=() survey_notes=() libraries_unknown=false
  rm -rf "$probe"
  mkdir -p "$probe"
  find_cmake || missing+=(cmake)
  find_generator || missing+=(build-tool)
  if ! have ld || ! have ar || ! have nm; then missing+=(binutils); fi
  find_compilers || missing+=(compiler)
  if ! find_nvcc; then
    if [[ -z $nvcc ]]; then missing+=(nvcc); elif [[ -n $cxx ]]; then missing+=(host-compiler); fi
  fi
  find_libraries
  ((${#missing[@]} == 0))
}
