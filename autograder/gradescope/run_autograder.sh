#!/usr/bin/env bash
# Gradescope runs this for each submission, from a copy in /autograder.
set -uo pipefail

root=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")
[[ -d $root/source ]] || root=${root%/*}
mkdir -p "$root/results"
# A step may run as a separate user, whom only this keeps out where there are no access lists.
if [[ -d $root/source ]]; then chmod go-rwx "$root"; fi

# gpulab replaces this as soon as it starts, and again after each step.
cat >"$root/results/results.json" <<'END'
{"score": 0, "extra_data": {"needs_review": true},
 "output": "NOT GRADED: the autograder did not start. This is no fault of your answer, and this score is not your grade. Tell your instructor."}
END

# Not through the launcher, to which files unpacked from an image look changed.
PATH=/opt/gpulab/toolchain/bin:$PATH "$root/source/course/build/default/gpulab" grade-upload "$root"
exit 0
