#!/usr/bin/env bash
# Installs the peers, builds the benchmarks, and prints hgnn's ratios to the peers from one run.
# Usage: benchmarks/run.sh [--help] [PART...]
#        benchmarks/run.sh forecasts    (needs f1/ in $HGNN_DATA_DIR, and only LightGBM)
#        benchmarks/run.sh links        (needs kg/wn18rr and gowalla/ there, and only PyG)
#        benchmarks/run.sh layers       (needs hgb/DBLP.zip there, PyG and DGL)
#        benchmarks/run.sh files        (needs mip/ there, and only HiGHS and SCIP)
#        benchmarks/run.sh algebra      (needs only GraphBLAS)
#        benchmarks/run.sh isomorphism  (needs only nauty)
#        benchmarks/run.sh frames       (builds the Python package)
#        benchmarks/run.sh waits [PART...]    (needs no peer)
#        benchmarks/run.sh live [PART...]     (needs only wrk)
#        benchmarks/run.sh shares [PART...]   (needs only MPI, and 40 GB in $TMPDIR)
#        benchmarks/run.sh builds [RUN...]    (needs kg/ and gowalla/ there; builds hgnn three ways)
# The peers (about 5 GB) come from conda-forge, into $HGNN_PEERS or else the cache folder.
set -euo pipefail
# shellcheck source=cmake/prerequisites.sh
source "$(dirname "$0")/../cmake/prerequisites.sh"

peers=${HGNN_PEERS:-${HGNN_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/hgnn}/peers}

# Usage: need_peer FOLDER PACKAGE...
need_peer() {
    [[ ! -x $peers/$1/bin/python ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "Installing the peers needs micromamba: https://mamba.readthedocs.io" >&2
        exit 2
    fi
    echo "Installing into $peers/$1: ${*:2}" >&2
    micromamba create -q -y -p "$peers/$1" -c conda-forge "${@:2}" >&2
}

need_toolchain
options=(-DHGNN_BUILD_BENCHMARKS=ON)
if [[ ${1:-} == forecasts ]]; then
    need_peer lightgbm python=3.12 lightgbm pandas scikit-learn
    build release hgnn_cli
    exec "$peers/lightgbm/bin/python" "$root/benchmarks/forecasts.py" \
        --hgnn "$root/build/release/bin/hgnn" --f1 "${HGNN_DATA_DIR:?set it to the folder that holds f1/}/f1"
fi
if [[ ${1:-} == algebra ]]; then
    need libgraphblas-dev=./GraphBLAS.h
    build release hgnn_bench_algebra
    exec "$root/build/release/bin/hgnn_bench_algebra"
fi
if [[ ${1:-} == isomorphism ]]; then
    need nauty=nauty-labelg
    need_peer networkx python=3.12 networkx
    build release hgnn_cli
    exec "$peers/networkx/bin/python" "$root/benchmarks/isomorphism.py" --hgnn "$root/build/release/bin/hgnn" \
        ${HGNN_DATA_DIR:+--brec "$HGNN_DATA_DIR/wl/brec.g6"}
fi
if [[ ${1:-} == waits ]]; then
    need_peer numpy python=3.12 numpy
    build release hgnn_cli hgnn_bench_update
    exec "$peers/numpy/bin/python" "$root/benchmarks/waits.py" --programs "$root/build/release/bin" "${@:2}"
fi
if [[ ${1:-} == live ]]; then
    need wrk=wrk
    need_peer numpy python=3.12 numpy
    build release hgnn_cli hgnn_bench_live
    exec "$peers/numpy/bin/python" "$root/benchmarks/live.py" --programs "$root/build/release/bin" "${@:2}"
fi
if [[ ${1:-} == shares ]]; then
    need libopenmpi-dev='*/openmpi/mpi.h' openmpi-bin=mpirun
    need_peer numpy python=3.12 numpy
    build release hgnn_cli hgnn_mpi_cli
    exec "$peers/numpy/bin/python" "$root/benchmarks/shares.py" --programs "$root/build/release/bin" "${@:2}"
fi
if [[ ${1:-} == frames || ${1:-} == builds ]]; then
    need_peer pandas python=3.12 pandas pyarrow-core pip nanobind scikit-build-core
    CXX=c++ "$peers/pandas/bin/python" -m pip install -q --no-build-isolation --no-deps "$root" >&2
fi
if [[ ${1:-} == builds ]]; then
    build release hgnn_cli
    cmake -S "$root" -B "$root/build/native" -DHGNN_NATIVE=ON -DHGNN_BUILD_TESTS=OFF >&2
    cmake --build "$root/build/native" --parallel 2 --target hgnn_cli >&2
    exec "$peers/pandas/bin/python" "$root/benchmarks/builds.py" --hgnn "$root/build/release/bin/hgnn" \
        --native "$root/build/native/bin/hgnn" --python "$peers/pandas/bin/python" \
        --data "${HGNN_DATA_DIR:?set it to the folder that holds kg/ and gowalla/}" "${@:2}"
fi
if [[ ${1:-} == frames ]]; then
    exec "$peers/pandas/bin/python" "$root/benchmarks/frames.py"
fi
if [[ ${1:-} == files ]]; then
    need_peer solvers python=3.12 highspy pyscipopt
    build release hgnn_bench_program_files
    exec "$peers/solvers/bin/python" "$root/benchmarks/program_files.py" \
        --program "$root/build/release/bin/hgnn_bench_program_files" \
        --data "${HGNN_DATA_DIR:?set it to the folder that holds mip/}/mip"
fi
need_peer pyg python=3.12 pytorch-cpu pytorch_geometric gensim scikit-learn safetensors networkx
if [[ ${1:-} == links ]]; then
    build release hgnn_cli hgnn_bench_links
    exec "$peers/pyg/bin/python" "$root/benchmarks/links.py" --programs "$root/build/release/bin" \
        --data "${HGNN_DATA_DIR:?set it to the folder that holds kg/ and gowalla/}"
fi
need_peer dgl dgl=2.3.0 'pytorch=2.3.1=cpu*' 'torchdata<0.10' scipy safetensors
if [[ ${1:-} == layers ]]; then
    build release hgnn_bench_{layers,composed}
    exec "$peers/pyg/bin/python" "$root/benchmarks/layers.py" --dgl-python "$peers/dgl/bin/python" \
        --programs "$root/build/release/bin" "${@:2}" \
        --archive "${HGNN_DATA_DIR:?set it to the folder that holds hgb/}/hgb/DBLP.zip"
fi
need_peer solvers python=3.12 highspy pyscipopt
"$root/cmake/install_scip.sh"
build release hgnn_cli hgnn_bench_{step,relations,just,kernels,wl,lp,branching}
exec "$peers/pyg/bin/python" "$root/benchmarks/compare.py" \
    --programs "$root/build/release/bin" --dgl-python "$peers/dgl/bin/python" \
    --highs-python "$peers/solvers/bin/python" "$@"
