#!/usr/bin/env bash
# Builds the hgnn command and trains a model with it, installing what is missing first.
# Usage: examples/run.sh [DATASET] [options of hgnn train]
set -euo pipefail
# shellcheck source=cmake/prerequisites.sh
source "$(dirname "$0")/../cmake/prerequisites.sh"

need_toolchain
build release hgnn_cli
[[ ${1:--} != -* ]] || set -- demo "$@"
exec "$root/build/release/bin/hgnn" train "$@"
