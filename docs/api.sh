#!/usr/bin/env bash
# Makes the API reference from the headers' comments, installing Doxygen first if it is missing.
# Usage: docs/api.sh
set -euo pipefail
# shellcheck source=cmake/prerequisites.sh
source "$(dirname "$0")/../cmake/prerequisites.sh"

need doxygen=doxygen
cd "$root"
rm -rf build/api
mkdir -p build
doxygen docs/Doxyfile
echo "wrote $root/build/api/index.html"
