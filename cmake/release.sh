#!/usr/bin/env bash
# Makes what a release ships, for any processor of this architecture: a wheel that holds the
# libraries it needs, and an archive of the command and the headers.
# Usage: cmake/release.sh FOLDER [CMAKE_OPTION...]
# $PYTHON, or else python3, needs pip, nanobind, scikit-build-core, auditwheel and patchelf.
set -euo pipefail
# shellcheck source=cmake/prerequisites.sh
source "$(dirname "$0")/prerequisites.sh"

mkdir -p "${1:?Usage: cmake/release.sh FOLDER [CMAKE_OPTION...]}"
out=$(cd "$1" && pwd)
python=$(command -v "${PYTHON:-python3}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
need_toolchain
unset CXXFLAGS
export CXX=${CXX:-c++} HGNN_NATIVE=OFF PATH=$PATH:${python%/*}

cmake -S "$root" -B "$root/build/archive" --log-level=WARNING -DHGNN_NATIVE=OFF -DHGNN_BUILD_TESTS=OFF \
    -DCMAKE_DISABLE_FIND_PACKAGE_{SCIP,LibPQ,DuckDB}=ON -DCMAKE_EXE_LINKER_FLAGS="-static-libstdc++ -static-libgcc" "${@:2}"
cmake --build "$root/build/archive" --parallel "$(getconf _NPROCESSORS_ONLN)" --target hgnn_cli hgnn_c
cpack --config "$root/build/archive/CPackConfig.cmake" -B "$work"
mv "$work"/hgnn-*.tar.gz "$out"

SKBUILD_CMAKE_ARGS=$(IFS=';' && echo "${*:2}") \
    "$python" -m pip wheel --quiet --no-index --no-deps --no-build-isolation --wheel-dir "$work" "$root"
"$python" -m auditwheel repair --wheel-dir "$out" "$work"/hgnn-*.whl
