#!/usr/bin/env bash
# Makes .venv if it is missing, and installs this checkout into it with the extra named by $1.
# PYTHON names the interpreter to use.
set -euo pipefail
cd "$(dirname "$0")/.."
extra=${1:?name an extra, such as demo or dev}

fail() {
    echo "error: $*" >&2
    exit 1
}

recent() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

find_python() {
    local candidates=(python3 python3.14 python3.13 python3.12 python3.11 python)
    if [ -n "${PYTHON:-}" ]; then candidates=("$PYTHON"); fi
    for python in "${candidates[@]}"; do
        if recent "$python"; then
            echo "$python"
            return
        fi
    done
    fail "evoskill needs Python 3.11 or later. Install it or uv, or name one: PYTHON=/path/to/python"
}

create() {
    echo "Creating .venv"
    if command -v uv >/dev/null; then
        uv venv --quiet --seed --python "${PYTHON:->=3.11}" .venv
        return
    fi
    local python
    python=$(find_python)
    if ! "$python" -m venv .venv; then
        rm -rf .venv  # half an environment would pass for a whole one next time
        fail "$python could not make an environment. On Debian or Ubuntu: apt-get install python3-venv"
    fi
}

[ -e .venv ] || create
recent .venv/bin/python || fail ".venv has no working Python 3.11 or later. Delete it, and try again."

echo "Installing evoskill[$extra] into .venv"
pip_install() {
    .venv/bin/python -m pip install --quiet --disable-pip-version-check "$@"
}
# uv is several times faster. It does not read pip's configuration, so pip is the fallback.
command -v uv >/dev/null || pip_install uv || true
PATH="$PATH:$PWD/.venv/bin" uv pip install --quiet --python .venv/bin/python --editable ".[$extra]" ||
    pip_install --editable ".[$extra]"
