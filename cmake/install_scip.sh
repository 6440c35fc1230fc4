#!/usr/bin/env bash
# Installs SCIP from conda-forge where CMake looks for it, unless it is there already.
# The folder is $HGNN_SCIP_PREFIX, or else hgnn/scip in $XDG_DATA_HOME or ~/.local/share.
set -euo pipefail
# shellcheck source=cmake/prerequisites.sh
source "$(dirname "$0")/prerequisites.sh"

[[ ! -f $scip_prefix/lib/cmake/scip/scip-config.cmake ]] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "Installing SCIP needs micromamba: https://mamba.readthedocs.io" >&2
    exit 2
fi
if [[ -e $scip_prefix && ! -d $scip_prefix/conda-meta ]]; then
    echo "$scip_prefix exists and holds no SCIP; set HGNN_SCIP_PREFIX to a new folder" >&2
    exit 2
fi
echo "Installing SCIP into $scip_prefix" >&2
# GNU OpenMP, so that the prefix's libgomp is not LLVM's under another name.
micromamba create -q -y -p "$scip_prefix" -c conda-forge scip=10 '_openmp_mutex=*=*gnu' >&2
