#!/usr/bin/env bash
# Installs the Python package outside the checkout, from a wheel and from a git URL, and tests it.
# It needs the release build, whose flags it takes: the tests compare it with the command.
# Usage: tests/python/run.sh PYTHON, which has pip, nanobind, scikit-build-core, pandas, pyarrow and pytest
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
python=${1:-python3}
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
export CXX=${CXX:-c++} HGNN_NATIVE=ON SKBUILD_CMAKE_ARGS=-DHGNN_WERROR=ON PIP_ROOT_USER_ACTION=ignore
pip() { "$python" -m pip "$1" --quiet --no-index --no-deps --no-build-isolation "${@:2}"; }
cd "$outside"

pip wheel --wheel-dir wheels "$root"
pip install --target from-wheel wheels/hgnn-*.whl
PYTHONPATH=$outside/from-wheel "$python" -m pytest -q "$root/tests/python"

# A repository of the files as they are now, committed or not.
git init -q repository
git -C "$root" ls-files -z --cached --others --exclude-standard | tar -C "$root" --null -cT - | tar -xC repository
git -C repository add .
git -C repository -c user.name=test -c user.email=test@localhost commit -qm sources
pip install --target from-git "git+file://$outside/repository"
PYTHONPATH=$outside/from-git "$python" -m pytest -q "$root/tests/python" -k 'test_classes or test_version'
