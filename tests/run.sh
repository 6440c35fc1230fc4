#!/usr/bin/env bash
# Builds everything and runs the tests, installing what is missing first. The tests on real data
# run when HGNN_DATA_DIR is set, and are reported as skipped otherwise.
# Usage: tests/run.sh [options of ctest]
set -euo pipefail
# shellcheck source=cmake/prerequisites.sh
source "$(dirname "$0")/../cmake/prerequisites.sh"

need_toolchain
need 'postgresql=../lib/postgresql/*/bin/initdb' pkg-config=pkg-config
options=(-DHGNN_BUILD_STUDIES=ON -DHGNN_BUILD_BENCHMARKS=ON)
build release
if [[ -n ${HGNN_DATA_DIR:-} ]]; then
    HGNN_DATA_DIR=$(cd "$HGNN_DATA_DIR" && pwd)
fi
cd "$root"
exec ctest --preset release "$@"
