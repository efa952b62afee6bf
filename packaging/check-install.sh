#!/bin/sh
# Installs the last commit twice, each time in a clean environment outside the checkout: from a local git URL with the
# newest libraries, and from a wheel with the lowest versions that pyproject.toml allows, on which the tests then run,
# but for the slow ones.
set -eu
unset PYTHONDONTWRITEBYTECODE  # Or each process that a test starts would compile its libraries again.
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"${PYTHON:-python3}" -m venv from-git
from-git/bin/pip install --quiet --no-compile "git+file://$root"
sh "$root/packaging/smoke-test.sh" from-git/bin

from-git/bin/pip wheel --quiet --no-deps --wheel-dir wheel "git+file://$root"
sed -n '/^dependencies/,/^]/s/^ *"\([^>]*\)>=\([0-9.]*\).*/\1==\2/p' "$root/pyproject.toml" >lowest.txt
"${PYTHON:-python3}" -m venv from-wheel
from-wheel/bin/pip install --quiet --no-compile --constraint lowest.txt "$(echo wheel/*.whl)[test]"
sh "$root/packaging/smoke-test.sh" from-wheel/bin

cp -r "$root/tests" "$root/benchmarks" "$root/pyproject.toml" .
OMP_NUM_THREADS=1 from-wheel/bin/python -m pytest -q -m "not slow" --ignore tests/test_docs.py
