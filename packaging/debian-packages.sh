#!/usr/bin/env bash
# As root on Debian or Ubuntu: install what the tests and the bundle's build need, beside Python and pip.
set -euo pipefail
cd "$(dirname "$0")/.."

# The very list that the program advises, so that a gap in the advice fails the build.
qt=$(python3 -c 'import runpy; print(runpy.run_path("bayesgui/_gui/launch.py")["LINUX_PACKAGES"])')
# The tests export a Chinese class name, which DejaVu cannot draw, and have LibreOffice work out the calculator.
read -ra packages <<<"$qt binutils fonts-dejavu-core fonts-droid-fallback libreoffice-calc xauth xvfb"
# PyInstaller needs Python as a shared library, which Debian's own Python keeps in a separate package.
python=$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))')
if [[ $python == /usr/bin/* ]]; then
    packages+=("lib${python##*/}")
fi

source packaging/apt.sh
install_missing "${packages[@]}"
