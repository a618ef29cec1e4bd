#!/usr/bin/env bash
# try_slurm.sh GPULAB: grades a small class in a job array of a real one-node Slurm, and compares
# the grades with those of a plain run. The cluster lives in a temporary folder and in a network
# namespace with only loopback. Needs root, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail

if [[ ${2-} != inside ]]; then
  exec unshare --net --uts "$BASH" "$0" "$(readlink -f "${1:?usage: try_slurm.sh GPULAB}")" inside
fi
gpulab=$1
course=$(readlink -f "$(dirname "$0")/../../tests/course")
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves no name where 127.0.0.1 is the only address.
hostname localhost

work=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$work"' EXIT
cd "$work"
chmod 755 .
mkdir controller node

mungekey --create --keyfile munge.key
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
  --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" 2>munge.log &
daemons+=($!)
export SLURM_CONF=$work/slurm.conf
cat >slurm.conf <<CONF
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/controller
SlurmdSpoolDir=$work/node
SlurmctldPidFile=$work/controller.pid
SlurmdPidFile=$work/node.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=trial Nodes=localhost
CONF
until [[ -S munge.socket ]]; do sleep 0.1; done
slurmctld -D 2>controller.log &
daemons+=($!)
slurmd -D 2>node.log &
daemons+=($!)

# wait_until SECONDS TEXT COMMAND...: until the command prints exactly that.
wait_until() {
  local deadline=$((SECONDS + $1)) output
  until output=$("${@:3}") && [[ $output == "$2" ]]; do
    ((SECONDS < deadline)) || { tail ./*.log && exit 1; }
    sleep 1
  done
}
wait_until 60 idle sinfo --noheader --format=%T

for threads in 64 128 256 2048; do
  mkdir -p "the class/student $threads"
  sed "s/256/$threads/g" "$course/solutions/01_scale/2_fast.cu" \
    >"the class/student $threads/2_fast.cu"
done
"$gpulab" class "the class" --course "$course" --seed 11 --out "by 100% slurm" \
  --slurm 3 --sbatch=--partition=trial
wait_until 600 "" squeue --noheader
tail -n 30 "by 100% slurm"/slurm/*.log

"$gpulab" class "the class" --course "$course" --seed 11 --out plain >/dev/null || (($? == 1))
diff "by 100% slurm/grades.csv" plain/grades.csv
grep -q '^student 256,50,' plain/grades.csv
echo "Slurm's grades are those of a plain run."
