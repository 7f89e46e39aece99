#!/bin/sh
# Builds .cache/browser-use: the real browser-use 0.13, with this checkout installed beside it.
# Its pins conflict with the newest SDKs, so it cannot share the development environment.
set -eu

cd "$(dirname "$0")/.."
PATH="$PATH:$PWD/.venv/bin"
environment=.cache/browser-use
requirement='browser-use==0.13.14'
stamp="$(pwd) $(cat pyproject.toml scripts/setup-tests-browser-use.sh | cksum)"

if [ "$(cat "$environment/stamp" 2>/dev/null)" = "$stamp" ]; then
    exit 0
fi
if command -v uv > /dev/null; then
    uv venv --quiet --allow-existing --python "${PYTHON:-python3}" "$environment"
    uv pip install --quiet --python "$environment" "$requirement" --editable ".[demo]" pytest hypothesis
else
    "${PYTHON:-python3}" -m venv "$environment"
    "$environment/bin/python" -m pip install --quiet "$requirement" --editable ".[demo]" pytest hypothesis
fi
echo "$stamp" > "$environment/stamp"
