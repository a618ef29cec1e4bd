# shellcheck shell=bash
# Talking to the user. All of it goes to stderr: stdout belongs to the program.

# say HEADLINE [DETAIL...]
say() {
  printf 'gpulab: %s\n' "$1" >&2
  if (($# > 1)); then printf '  %s\n' "${@:2}" >&2; fi
}

die() {
  say "$@"
  exit 2
}

have() { command -v "$1" >/dev/null; }

at_terminal() { [[ -t 0 && -t 2 ]]; }

# Says what is about to happen. Only a user at a terminal can be asked, and so refuse.
confirm() {
  local answer
  say "$@"
  at_terminal || return 0
  read -rp 'Go ahead? [Y/n] ' answer || return 1
  [[ -z $answer || ${answer,,} == y || ${answer,,} == yes ]]
}

# wait_for_lock DESCRIPTOR. The kernel frees the lock however its holder ends.
wait_for_lock() {
  have flock || die "flock is missing" "Install the util-linux package."
  flock --nonblock "$1" && return
  say "waiting for another gpulab to finish its set-up"
  flock "$1" || die "this file system cannot lock files" "Work in a folder on a local disk."
}
