#!/usr/bin/env bash
# Tests what a release ships: the wheel against the command of the release build, and on x86-64 both it and
# the archive on a processor without AVX. It also installs the package from a git URL.
# Usage: tests/python/run.sh PYTHON, which has what cmake/release.sh needs, and pandas, pyarrow and pytest
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
python=${1:-python3}
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
export CXX=${CXX:-c++} SKBUILD_CMAKE_ARGS=-DHGNN_WERROR=ON PIP_ROOT_USER_ACTION=ignore
pip() { "$python" -m pip "$1" --quiet --no-index --no-deps --no-build-isolation "${@:2}"; }
cd "$outside"

PYTHON=$python "$root/cmake/release.sh" shipped -DHGNN_WERROR=ON >log 2>&1 || { cat log; exit 1; }
pip install --target from-wheel shipped/hgnn-*manylinux*.whl
PYTHONPATH=$outside/from-wheel "$python" -m pytest -q "$root/tests/python"

if [[ $(uname -m) == x86_64 ]]; then
    tar -xzf shipped/hgnn-*.tar.gz --strip-components=1
    shop=$root/tests/fixtures/shop/shop.json
    qemu-x86_64 -cpu core2duo bin/hgnn --version | grep -q baseline
    qemu-x86_64 -cpu core2duo bin/hgnn train "$shop" --model regather --epochs 2 --no-cache --out old 2>/dev/null
    HGNN_INSTRUCTIONS=baseline bin/hgnn train "$shop" --model regather --epochs 2 --no-cache --out lowered >/dev/null 2>&1
    grep -q '"instruction_set": "baseline"' old/run.json
    cmp old/model.safetensors lowered/model.safetensors
    # NumPy needs SSE4.2, and its BLAS must not take the caller's choice for the real processor.
    PYTHONPATH=$outside/from-wheel env -u OPENBLAS_CORETYPE qemu-x86_64 -cpu Nehalem "$python" -c "import hgnn
assert hgnn.instruction_set() == 'baseline'
assert len(hgnn.train('$shop', epochs=2).predict()) > 0"
fi

# A repository of the files as they are now, committed or not.
git init -q repository
git -C "$root" ls-files -z --cached --others --exclude-standard | tar -C "$root" --null -cT - | tar -xC repository
git -C repository add .
git -C repository -c user.name=test -c user.email=test@localhost commit -qm sources
pip install --target from-git "git+file://$outside/repository"
PYTHONPATH=$outside/from-git "$python" -m pytest -q "$root/tests/python" -k 'test_classes or test_version'
