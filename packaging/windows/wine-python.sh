#!/usr/bin/env bash
# Run Python for Windows under Wine, with the locked libraries and this checkout. It is set up first if need be.
#
#   bash packaging/windows/wine-python.sh -m pytest tests/gui
#   bash packaging/windows/wine-python.sh -m bayesgui --example two-markers
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
here=$root/packaging/windows
work=$root/build/wine
libraries=$work/python/Lib/site-packages

export WINEPREFIX=$work/prefix WINEDEBUG=${WINEDEBUG:--all}
# No offers to download Mono or Gecko, no entries in the host's menus, and no debugger that waits for a click.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase,mscms=n,b'
# Windows comes without Visual C++'s libraries, so Wine's own must not hide one that the bundle lacks.
WINEDLLOVERRIDES+=';concrt140,msvcp140,msvcp140_1,msvcp140_2,vcomp140,vcruntime140,vcruntime140_1=n'
export LC_ALL=C.UTF-8  # Wine names files in the locale's encoding
unset PYTHONDONTWRITEBYTECODE PYTHONHOME PYTHONPATH

uv() { python3 "$root/packaging/run.py" uv --quiet "$@"; }

# A DLL in the prefix that exports the lines of standard input. Further arguments are object files.
link_dll() {
    local name=$1
    shift
    { echo EXPORTS; cat; } >"$work/$name.def"
    x86_64-w64-mingw32-ld -shared -e 0 -o "$system/$name.dll" "$work/$name.def" "$@"
}

# Wine 8 lacks these parts of Windows 10. They go in the prefix, never in the bundle.
complete_windows() {
    local system=$WINEPREFIX/drive_c/windows/system32
    # NumPy needs functions of complex numbers.
    cp --remove-destination "$work/python/ucrtbase.dll" "$system"
    # Qt converts text with the system's ICU, whose functions have no version in their names.
    cp "$work"/icu/Library/bin/icu{uc,dt}78.dll "$system"
    x86_64-w64-mingw32-objdump -p "$libraries/PySide6/Qt6Core.dll" | grep -oE '\b(ucnv|UCNV)_\w+' | sort -u |
        sed 's/.*/& = icuuc78.&_78/' | link_dll icuuc
    # Libraries written in Rust ask for random bytes.
    echo 'ProcessPrng = advapi32.SystemFunction036' | link_dll bcryptprimitives
    # Qt asks for each screen's colour profile, and accepts that there is none.
    printf '.globl none\nnone: xor %%eax, %%eax\nret\n' | x86_64-w64-mingw32-as -o "$work/none.o"
    printf '%s = none\n' GetColorProfileFromHandle CloseColorProfile WcsCreateIccProfile OpenColorProfileW |
        link_dll mscms "$work/none.o"
}

share_fonts() {
    # Typst looks for fonts in Windows' folder, and Matplotlib in its registry. Droid has the tests' Chinese letters.
    for font in /usr/share/fonts/truetype/{dejavu/DejaVuSans,droid/DroidSansFallbackFull}.ttf; do
        if [ -f "$font" ]; then
            cp "$font" "$WINEPREFIX/drive_c/windows/Fonts"
            wine reg add 'HKLM\Software\Microsoft\Windows NT\CurrentVersion\Fonts' /v "${font##*/}" /d "${font##*/}" /f
        fi
    done
    # Or the window falls back on a serif font.
    for name in 'Segoe UI' Tahoma; do
        wine reg add 'HKCU\Software\Wine\Fonts\Replacements' /v "$name" /d 'DejaVu Sans' /f
    done
}

set_up() {
    echo "Setting up $work ..."
    rm -rf "$work"
    mkdir -p "$work"
    uv run --script "$here/fetch_python.py" "$work"
    uv pip install --python "$root/.venv" --python-platform windows --python-version 3.11 --only-binary :all: \
        --no-deps --link-mode copy --target "$libraries" --requirements "$root/requirements.lock"
    realpath --relative-to "$libraries" "$root" >"$libraries/bayesgui.pth"
    wineboot --init
    winecfg -v win10
    share_fonts >/dev/null
    wineserver --wait
    complete_windows
}

state=$(cat "$root/requirements.lock" "$here/fetch_python.py" "$here/wine-python.sh" | sha256sum)
if [ "$(cat "$work/ready.sha256" 2>/dev/null)" != "$state" ]; then
    set_up >&2
    echo "$state" >"$work/ready.sha256"
fi

# Under Wine, Python cannot start if its output goes to a file, so it gets a pipe.
WINEPATH="Z:$work/python/Library/bin" wine "$work/python/python.exe" "$@" 2>&1 </dev/null | cat
