#!/usr/bin/env bash
# Installs a build, and compiles and runs the C test with the flags of pkg-config alone.
# Usage: tests/c/run.sh BUILD_FOLDER
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT
cmake --install "$1" --prefix "$prefix" >/dev/null
library=$(find "$prefix" -name libhgnn.so)

declared=$(grep -oE '\bhgnn_[a-z_]+\(' "$prefix/include/hgnn/hgnn.h" | tr -d '(' | sort -u)
diff <(echo "$declared") <(nm -D --defined-only "$library" | cut -d' ' -f3 | sort)

read -ra flags < <(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs hgnn)
cc -std=c99 -Wall -Wextra -Wpedantic -Werror "$here/interface_test.c" "${flags[@]}" -o "$prefix/test"
LD_LIBRARY_PATH=${library%/*} "$prefix/test" "$here/../fixtures/v2"
