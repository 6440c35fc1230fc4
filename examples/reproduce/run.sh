#!/usr/bin/env bash
# Reproduces Table 2 of the REGATHER paper, installing what is missing first. Run it again to go on.
# Usage: examples/reproduce/run.sh [--help]
set -euo pipefail
# shellcheck source=cmake/prerequisites.sh
source "$(dirname "$0")/../../cmake/prerequisites.sh"

need_toolchain
options=(-DHGNN_BUILD_STUDIES=ON)
build release hgnn_reproduce
exec "$root/build/release/bin/hgnn_reproduce" "$@"
