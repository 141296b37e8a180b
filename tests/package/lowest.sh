#!/usr/bin/env bash
# Tests the last commit with the lowest versions that pyproject.toml allows.
# Usage: lowest.sh UV PYTHON [PYTEST ARGUMENT...]
set -euo pipefail
uv=$1 python=$2
shift 2
checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git clone --quiet "$checkout" "$scratch/clone"
# The tests of outside reference values look for them beside the checkout.
[ ! -d "$checkout/../shared" ] || ln -s "$checkout/../shared" "$scratch/shared"
"$uv" venv --quiet --python "$python" "$scratch/env"
# Wheels only: a release too old to have one for this Python is not one that users get.
"$uv" pip compile --quiet --python "$scratch/env" "$scratch/clone/pyproject.toml" --extra sklearn \
    --resolution lowest-direct --no-deps --only-binary :all: --no-header --no-annotate |
    tee "$scratch/lowest.txt"
# The test tools are the newest that fit those. The linters have lower bounds of their own.
printf '%s\n' import-linter mypy ruff scipy-stubs >"$scratch/linters.txt"
"$uv" pip install --quiet --python "$scratch/env" \
    --requirement "$scratch/lowest.txt" --excludes "$scratch/linters.txt" \
    --group "$scratch/clone/pyproject.toml:dev" --editable "$scratch/clone"

cd "$scratch/clone"
"$scratch/env/bin/python" -m pytest -q "$@"
