#!/bin/sh
# Installs PostgreSQL's server, which the tests of a shared library start on loopback.
set -u

cd "$(dirname "$0")/.."
installed() {
    "${PYTHON:-python3}" -c 'from tests.support.servers import postgres_programs as p; exit(not p())'
}

installed && exit 0
if [ "$(id -u)" = 0 ]; then
    if command -v apt-get > /dev/null; then
        apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y postgresql
    fi
else
    for conda in micromamba mamba conda; do
        if command -v "$conda" > /dev/null; then
            "$conda" create -q -y -p "$(pwd)/.cache/postgres" -c conda-forge postgresql && break
        fi
    done
fi
installed || echo "PostgreSQL could not be installed, so its tests will be skipped." \
    "Install it (apt install postgresql, brew install postgresql) and put initdb on PATH." >&2
