#!/usr/bin/env bash
# Installs the last commit as a user would, from a wheel and from git, and tries it.
# Usage: install.sh UV PYTHON...
set -euo pipefail
uv=$1
shift
checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH

git clone --quiet "$checkout" "$scratch/clone"
# uv builds the wheel from the source archive, so this tries both.
"$uv" build --quiet --python "$1" --out-dir "$scratch/dist" "$scratch/clone"

for python in "$@"; do
    for source in "$scratch"/dist/*.whl "git+file://$scratch/clone"; do
        echo "$("$python" -V): pip install $source"
        "$python" -m venv --clear "$scratch/env"
        "$scratch/env/bin/python" -m pip install --quiet --no-compile "$source"
        "$scratch/env/bin/python" -I -W error "$scratch/clone/tests/package/first_use.py"
    done
done
