#!/bin/sh
# Builds .cache/models: the `models` extra, on top of the development environment.
# torch stays out of that environment, so that every other test shows that nothing else needs it.
set -eu

cd "$(dirname "$0")/.."
environment=.cache/models
python=${PYTHON:-python3}
stamp="$(pwd) $(cat pyproject.toml scripts/setup-tests-models.sh | cksum)"

if [ "$(cat "$environment/stamp" 2>/dev/null)" = "$stamp" ]; then
    exit 0
fi
rm -rf "$environment"
"$python" -m venv "$environment"
packages='import sysconfig; print(sysconfig.get_path("purelib"))'
"$python" -c "$packages" > "$("$environment/bin/python" -c "$packages")/development.pth"
# pip rather than uv: pip can be told, in PIP_FIND_LINKS or PIP_EXTRA_INDEX_URL, where a CPU build
# of torch is. On Linux, the default build brings several GB of CUDA.
"$environment/bin/python" -m pip install --quiet --no-compile \
    torch==2.13.0 torchvision==0.28.0 sentence-transformers open-clip-torch
echo "$stamp" > "$environment/stamp"
