#!/usr/bin/env bash
# Runs hgnn-mpi across two network namespaces, of which each can read only its own parts of the
# tables. It kills the process in the second, and lets the same command go on. It needs root.
# Usage: benchmarks/two_hosts.sh FOLDER_OF_PROGRAMS
set -euo pipefail

# mpirun calls this script in place of ssh. A host has its own network, name and tables.
if [[ ${1:-} == 10.77.0.* ]]; then
    # shellcheck disable=SC2016
    exec ip netns exec "hgnn${1##*.}" unshare --mount --uts bash -c \
        'hostname "host$0" && mount -t tmpfs none "$1/all" && mount --bind "$1/side$0" "$1/here" && exec bash -c "$2"' \
        "${1##*.}" "$HOSTS_FOLDER" "${*:2}"
fi

programs=$(realpath "${1:?Usage: benchmarks/two_hosts.sh FOLDER_OF_PROGRAMS}")
script=$(realpath "$0")
HOSTS_FOLDER=$(mktemp -d)
export HOSTS_FOLDER OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
trap 'ip netns delete hgnn1; ip netns delete hgnn2; rm -rf "$HOSTS_FOLDER"' EXIT
cd "$HOSTS_FOLDER"
for side in 1 2; do ip netns add hgnn$side; done
ip link add wire netns hgnn1 type veth peer wire netns hgnn2
for side in 1 2; do
    ip -n hgnn$side address add 10.77.0.$side/24 dev wire
    ip -n hgnn$side link set wire up
    ip -n hgnn$side link set lo up
done

mkdir -p all here side{1,2}/shop
python3 "${script%/*}/../examples/make_shop.py" all/shop --customers 20000
half=$(($(wc -l <all/shop/orders.csv) / 2))
sed -n "1,${half}p" all/shop/orders.csv >side1/shop/orders-1.csv
sed "2,${half}d" all/shop/orders.csv >side2/shop/orders-2.csv
cp all/shop/products.csv side1/shop
cp all/shop/customers.csv side2/shop

flags="--ask 'PREDICT SUM(orders.total, 0, 30, days) FOR EACH customers.id' --epochs 60 --patience 60 --threads 1"
job() {
    "$script" 10.77.0.1 "cd $PWD/here && mpirun --host 10.77.0.1,10.77.0.2 --bind-to none --mca btl tcp,self" \
        "--mca plm_rsh_agent $script $programs/hgnn-mpi $1"
}
echo "== each host sees:"
for side in 1 2; do "$script" 10.77.0.$side "cd $PWD && echo all/* here/shop/*"; done
echo "== the second process is killed"
job "train shop $flags --out run" &
until [[ -e side1/run/checkpoint.safetensors ]] || ! kill -0 $!; do sleep 0.1; done
for process in $(ip netns pids hgnn2); do
    [[ $(<"/proc/$process/comm") != hgnn-mpi ]] || kill -KILL "$process"
done
if wait $!; then exit 1; fi
echo "== the same command"
job "train shop $flags --out run"
job "predict run shop --out answers"
echo "== one process on all tables"
eval "$programs/hgnn train all/shop $flags --out alone 2>/dev/null"
cmp alone/model.safetensors side1/run/model.safetensors
diff <("$programs/hgnn" predict alone all/shop 2>/dev/null | sort -u) <(sort -u side?/answers/*)
echo "== the weights and the answers are the same"
