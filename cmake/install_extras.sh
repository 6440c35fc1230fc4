#!/usr/bin/env bash
# Installs DuckDB's library, for Parquet, and cpp-httplib, for `hgnn serve`, from conda-forge where
# CMake looks for them, unless they are there already.
# The folder is hgnn/extras in $XDG_DATA_HOME or ~/.local/share.
set -euo pipefail
# shellcheck source=cmake/prerequisites.sh
source "$(dirname "$0")/prerequisites.sh"

[[ ! -f $extras_prefix/include/duckdb.h || ! -f $extras_prefix/include/httplib.h ]] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "Installing DuckDB and cpp-httplib needs micromamba: https://mamba.readthedocs.io" >&2
    exit 2
fi
echo "Installing DuckDB and cpp-httplib into $extras_prefix" >&2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Later builds of DuckDB need a newer libstdc++ than Debian 12 has.
micromamba create -q -y -p "$work/all" -c conda-forge libduckdb-devel=0.10.3 'cpp-httplib>=0.43' >&2
# Without their dependencies, so that a program keeps the system's libstdc++.
mkdir -p "$extras_prefix"/{lib,include}
cp "$work"/all/lib/libduckdb.* "$extras_prefix/lib"
cp "$work"/all/include/{duckdb,httplib}.h "$extras_prefix/include"
