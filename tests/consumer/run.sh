#!/usr/bin/env bash
# Builds and runs the project in this folder, outside the tree, against the working tree's hgnn.
# Compiling is most of the time, so four builds cover each way of getting hgnn once, and each pair
# of compiler and OpenMP once. The other checks only configure.
set -euo pipefail
# shellcheck source=cmake/prerequisites.sh
source "$(dirname "$0")/../../cmake/prerequisites.sh"

need g++=g++ clang-19=clang++-19 libomp-19-dev=../lib/llvm-19/lib/libomp.so cmake=cmake make=make \
    ccache=ccache git=git libeigen3-dev=eigen3/Eigen/Core nlohmann-json3-dev=nlohmann/json.hpp \
    libopenmpi-dev='*/openmpi/mpi.h' openmpi-bin=mpirun zlib1g-dev=./zlib.h libsqlite3-dev=./sqlite3.h

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# Relative paths let ccache reuse the objects of an earlier run, which had another folder.
export CCACHE_BASEDIR=$work
# The caller's own settings would look like leaks, and a hook's would aim git at the real repository.
unset CXXFLAGS CMAKE_BUILD_TYPE GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE

no_openmp=-DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON
no_eigen=-DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON
no_json=-DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON

announce() { echo "-- $1 (at $SECONDS s)"; }

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() { "$@" >log 2>&1 || fail "$*"$'\n'"$(<log)"; }

# Usage: configure FOLDER [CMAKE_OPTION...]
configure() {
    cmake -S consumer -B "$@" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
}

# Usage: expect_refusal REASON [CMAKE_OPTION...]
expect_refusal() {
    ! configure refused --fresh "${@:2}" >log 2>&1 || fail "configured with ${*:2}"
    tr -s ' \n' ' ' <log | grep -F "$1" >/dev/null || fail "expected '$1' in"$'\n'"$(<log)"
}

# Usage: expect_headers FOLDER INCLUDE_FOLDER
expect_headers() {
    grep -qF "$work/$2" "$1/compile_commands.json" || fail "$1 does not use the headers in $2"
}

# Usage: build_and_run FOLDER COMPILER openmp|serial [CMAKE_OPTION...]
build_and_run() {
    local folder=$1 compiler=$2 threading=$3 options=("${@:4}") flags
    announce "$folder, $compiler, $threading"
    [[ $threading == openmp ]] || options+=("$no_openmp")
    quietly configure "$folder" -DCMAKE_CXX_COMPILER="$compiler" "${options[@]}"

    flags=$(grep '"command"' "$folder/compile_commands.json" | grep -oE ' -[^ ]+')
    ! grep -vE '^ -(I.+|isystem|std=gnu\+\+20|fopenmp(=libomp)?|o|c)$' <<<"$flags" ||
        fail "these flags leaked"

    quietly cmake --build "$folder"
    "$folder/consumer" "$threading" || fail "the program in $folder"

    quietly cmake --install "$folder" --prefix "$folder/unwanted"
    [[ ! -e $folder/unwanted ]] || fail "install rules leaked: $(find "$folder/unwanted" -type f)"
}

# A repository of the working tree, so that changes are tested before they are committed.
mkdir source
cp -R "$root"/{CMakeLists.txt,LICENSE,benchmarks,cmake,examples,include,tests} source
cp -R source/tests/consumer consumer
quietly git -C source init --initial-branch=main
quietly git -C source add .
quietly git -C source -c user.name=hgnn -c user.email= -c commit.gpgsign=false commit -m Snapshot

# The system's headers, laid out as in the repositories that FetchContent would clone.
mkdir -p downloads/eigen downloads/json/single_include
cp -R /usr/include/eigen3/Eigen downloads/eigen
cp -R /usr/include/nlohmann downloads/json/single_include
touch downloads/eigen/COPYING.MPL2 downloads/json/LICENSE.MIT
own_eigen=-DOWN_EIGEN=$work/downloads/eigen

# Each package is made with the opposite of its consumer's choice of OpenMP, and then moved.
announce "install"
quietly cmake -S source -B packaging -DHGNN_HEADERS_ONLY=ON "$no_openmp"
quietly cmake --install packaging --prefix first_prefix
mv first_prefix prefix
rm -r packaging
diff -r source/include prefix/include || fail "the installed headers differ"
cmp source/LICENSE prefix/share/doc/hgnn/LICENSE || fail "the installed licence differs"
installed=-DCMAKE_PREFIX_PATH=$work/prefix

announce "pack, with fetched dependencies"
cp -R downloads fetched
quietly cmake -S source -B packaging -DHGNN_HEADERS_ONLY=ON "$no_eigen" "$no_json" \
    -DFETCHCONTENT_SOURCE_DIR_HGNN_EIGEN3="$work/fetched/eigen" \
    -DFETCHCONTENT_SOURCE_DIR_HGNN_NLOHMANN_JSON="$work/fetched/json"
quietly cmake --build packaging --target package
mkdir unpacked
tar -xzf packaging/hgnn-*.tar.gz -C unpacked --strip-components=1
rm -r packaging fetched
quietly ls unpacked/share/doc/hgnn/{eigen3/COPYING.MPL2,nlohmann_json/LICENSE.MIT}
unpacked=-DCMAKE_PREFIX_PATH=$work/unpacked

announce "refusals"
for version in 0.0 0.2 1.0; do
    expect_refusal "compatible with requested version \"$version\"" "$installed" \
        -DWANTED_VERSION=$version
done
expect_refusal "hgnn needs Eigen3" "$installed" "$no_eigen"

announce "the consumer's own Eigen, before a bundled one"
quietly configure own_eigen "$unpacked" "$own_eigen"
expect_headers own_eigen downloads/eigen
! grep -F hgnn-bundled own_eigen/compile_commands.json || fail "a bundled dependency came first"

announce "install from a parent project"
quietly configure parent -DSUBDIRECTORY="$work/source" -DHGNN_INSTALL=ON "$own_eigen"
quietly cmake --install parent --prefix parent_prefix
diff -r prefix parent_prefix || fail "HGNN_INSTALL installs something else"

announce "the SCIP adapter"
"$root/cmake/install_scip.sh"
with_scip=-DHGNN_WITH_SCIP=ON
for way in "$installed" -DSUBDIRECTORY="$work/source"; do
    expect_refusal install_scip.sh "$way" "$with_scip" -DCMAKE_DISABLE_FIND_PACKAGE_SCIP=ON
    quietly configure with_scip --fresh "$way" "$with_scip"
done
quietly cmake --build with_scip --target with_scip
with_scip/with_scip || fail "the program with SCIP"

announce "the MPI adapter"
for way in -DSUBDIRECTORY="$work/source" "$installed"; do
    expect_refusal libopenmpi-dev "$way" -DHGNN_WITH_MPI=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
    quietly configure with_mpi --fresh "$way" -DHGNN_WITH_MPI=ON
done
quietly cmake --build with_mpi --target with_mpi
with_mpi/with_mpi || fail "the program with MPI"

announce "zlib and SQLite"
with_sources=(-DHGNN_WITH_ZLIB=ON -DHGNN_WITH_SQLITE=ON)
for way in -DSUBDIRECTORY="$work/source" "$installed"; do
    expect_refusal zlib1g-dev "$way" "${with_sources[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_ZLIB=ON
    expect_refusal libsqlite3-dev "$way" "${with_sources[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_SQLite3=ON
    quietly configure with_sources --fresh "$way" "${with_sources[@]}"
done
quietly cmake --build with_sources --target with_sources
with_sources/with_sources || fail "the program with zlib and SQLite"

announce "hgnn::compiled"
for way in -DSUBDIRECTORY="$work/source" "$installed"; do
    quietly configure with_compiled --fresh "$way" -DHGNN_WITH_COMPILED=ON -DCMAKE_CXX_COMPILER=clang++-19 \
        -DCMAKE_UNITY_BUILD=ON
done
for program in with_compiled with_other_flags; do
    quietly cmake --build with_compiled --target $program
    with_compiled/$program source/tests/fixtures/{v1/regather,shop/shop.json} || fail "the program $program"
done
! cmake --build with_compiled --target with_other_alignment >log 2>&1 || fail "linked with another alignment"
grep -q same_eigen_max_align_bytes log || fail "the linker did not name the cause"$'\n'"$(<log)"

build_and_run from_prefix g++ openmp "$installed" -DEVERY_HEADER=ON
expect_headers from_prefix prefix/include
# The others need only show that the headers are found, and work, so they parse a few of them once.
one_unit=-DCMAKE_UNITY_BUILD=ON
build_and_run from_archive clang++-19 serial "$unpacked" "$no_eigen" "$no_json" "$one_unit"
expect_headers from_archive unpacked/include/hgnn-bundled/eigen3
expect_headers from_archive unpacked/include/hgnn-bundled/nlohmann_json
build_and_run from_git clang++-19 openmp -DGIT_URL="file://$work/source" "$one_unit"
build_and_run from_subdirectory g++ serial -DSUBDIRECTORY="$work/source" "$own_eigen" "$one_unit"
expect_headers from_subdirectory downloads/eigen
announce "passed"
