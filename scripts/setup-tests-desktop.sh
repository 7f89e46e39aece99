#!/bin/sh
# Installs a virtual display and HomeBank, the desktop application that tests and measurements use.
set -u

installed() {
    for program in Xvfb xdotool homebank; do
        command -v "$program" > /dev/null || return 1
    done
    fc-list :lang=zh | grep -q .
}

installed && exit 0
packages="xvfb xdotool homebank adwaita-icon-theme librsvg2-common fonts-dejavu-core fonts-noto-cjk"
if [ "$(id -u)" = 0 ] && command -v apt-get > /dev/null; then
    # shellcheck disable=SC2086
    apt-get update -qq &&
        DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages
fi
installed || echo "Some pixel tests will be skipped. For them: apt-get install $packages" >&2
