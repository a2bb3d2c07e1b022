# shellcheck shell=bash
# For other scripts to source, on Debian or Ubuntu.

# Only a missing package needs root, or else sudo.
install_missing() {
    if [ "$(dpkg-query -W -f '${Status}\n' "$@" 2>/dev/null | grep -c 'ok installed')" -ge $# ]; then
        return
    fi
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    if [ "$(id -u)" -ne 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "As root, first run: apt-get install $*" >&2
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends "$@"
}
