# shellcheck shell=bash
# Sourced by the run.sh scripts: installs what is missing, says so, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034
scip_prefix=${HGNN_SCIP_PREFIX:-${XDG_DATA_HOME:-$HOME/.local/share}/hgnn/scip}
# shellcheck disable=SC2034
extras_prefix=${XDG_DATA_HOME:-$HOME/.local/share}/hgnn/extras

# Usage: need DEBIAN_PACKAGE=EVIDENCE...
# Evidence is a program on the path, or a header (anything with a slash) in a usual place.
need() {
    local item evidence missing=()
    for item in "$@"; do
        evidence=${item#*=}
        case $evidence in
            */*) compgen -G "/usr/include/$evidence" || compgen -G "/usr/local/include/$evidence" ;;
            *) command -v "$evidence" ;;
        esac >/dev/null || missing+=("${item%%=*}")
    done
    ((${#missing[@]} > 0)) || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Missing, by their Debian names: ${missing[*]}. Install the programs among them;" \
            "CMake fetches the libraries." >&2
        return 0
    fi
    echo "Installing with apt-get: ${missing[*]}" >&2
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_toolchain() {
    need g++=g++ cmake=cmake make=make ccache=ccache git=git curl=curl \
        libeigen3-dev=eigen3/Eigen/Core nlohmann-json3-dev=nlohmann/json.hpp libcli11-dev=CLI/CLI.hpp \
        'catch2=catch2/catch*.hpp' libbenchmark-dev=benchmark/benchmark.h libsvm-dev=libsvm/svm.h \
        zlib1g-dev=./zlib.h libsqlite3-dev=./sqlite3.h python3=python3 tzdata=../share/zoneinfo/UTC \
        libpq-dev=postgresql/libpq-fe.h
    if command -v micromamba >/dev/null; then
        "$root/cmake/install_extras.sh"
    else
        need libcpp-httplib-dev=./httplib.h pkg-config=pkg-config
    fi
}

# Usage: build PRESET [TARGET...], with any `options` for CMake
options=()
build() {
    (
        cd "$root" || exit
        cmake --preset "$1" --log-level=WARNING "${options[@]}" &&
            cmake --build --preset "$1" --parallel "$(getconf _NPROCESSORS_ONLN)" ${2:+--target "${@:2}"}
    ) >&2
}
