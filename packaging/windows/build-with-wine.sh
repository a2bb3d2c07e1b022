#!/usr/bin/env bash
# On Debian for x86-64: build the Windows installer in dist/, and try it under Wine. Any failure fails the script.
set -euo pipefail
cd "$(dirname "$0")/../.."

source packaging/apt.sh
install_missing binutils-mingw-w64-x86-64 ca-certificates fonts-dejavu-core libfontconfig1 libfreetype6 nsis wine wine64 \
    xauth xvfb
if ! python3 -m pip --version >/dev/null 2>&1; then
    install_missing python3 python3-pip
fi

# Each on a screen of its own, so that nothing appears on the user's.
under_wine() {
    echo "== $*"
    xvfb-run --auto-servernum --server-args '-screen 0 1366x768x24 -nolisten tcp' \
        bash packaging/windows/wine-python.sh "$@"
    WINEPREFIX=$PWD/build/wine/prefix wineserver --wait
}
# After a failure, nothing of this prefix may go on running.
trap 'WINEPREFIX=$PWD/build/wine/prefix wineserver --kill 2>/dev/null || true' EXIT

under_wine packaging/build.py
echo "== packaging/windows/make_installer.py"
python3 packaging/run.py python packaging/windows/make_installer.py
under_wine packaging/windows/try_installer.py
echo "Built, and run under Wine:" dist/*setup*.exe
