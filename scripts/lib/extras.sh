# shellcheck shell=bash
# Libraries that gpulab builds and grades without. Failing to install one never stops the launcher:
# the command that needs it then says so.
# shellcheck disable=SC2154 # The survey's results are set in survey.sh.

declare -A apt_package_of_extra=([libarchive]=libarchive-dev [icu]=libicu-dev [libclang]=libclang-dev)
declare -A conda_package_of_extra=([libarchive]=libarchive [icu]=icu [libclang]=clangdev)

# As CMake looks: a conda toolchain takes no library from the system.
has_header() {
  if [[ -n $tools_folder ]]; then
    [[ -e ${tools_folder%/*}/include/$1 ]]
  else
    "$cxx" -fsyntax-only -x c++ -include "$1" /dev/null >/dev/null 2>&1
  fi
}

# install_extra NAME PURPOSE: from where the toolchain came.
install_extra() {
  local package
  if [[ -n $tools_folder ]]; then
    package=${conda_package_of_extra[$1]}
    find_conda && confirm "will install $package from conda-forge, $2" &&
      run_conda install "$package" && return
  else
    package=${apt_package_of_extra[$1]}
    can_use_apt && confirm "will install $package with apt${as_root[*]:+ (through sudo)}, $2" &&
      { apt_offers "$package" || update_apt; } &&
      run_apt install --no-install-recommends --no-remove "$package" && return
  fi
  say "going on without $package, which is needed only $2"
  return 1
}
