#!/usr/bin/env bash
# Sourced by the other scripts. It installs the Debian packages that are missing.

readonly BUILD_PACKAGES=(build-essential pkg-config libasound2-dev libx11-dev libxcursor-dev)
readonly TEST_PACKAGES=(
    pulseaudio pulseaudio-utils libasound2-plugins xvfb xdotool x11-xkb-utils xclip imagemagick openbox wmctrl
    jackd2 libjack-jackd2-dev libgme-dev ffmpeg sox midicsv
)

need_packages() {
    local -a missing=() as_root=()
    local package
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt. If what follows fails, install its equivalents of: $*" >&2
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing with apt: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_build_packages() {
    need_packages "${BUILD_PACKAGES[@]}"
}

need_test_packages() {
    need_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
}

# Makes `cargo` one that builds for wasm32: the present one if rustup has that target, or else conda-forge's.
need_wasm_toolchain() {
    local -r version=1.96.0
    local -r home=${XDG_CACHE_HOME:-$HOME/.cache}/chipgrid/rust-$version
    if [[ -d $(rustc --print sysroot)/lib/rustlib/wasm32-unknown-unknown ]]; then
        return
    fi
    if [[ ! -d $home/lib/rustlib/wasm32-unknown-unknown ]]; then
        rustup target add wasm32-unknown-unknown 2>/dev/null && return
        if ! command -v micromamba >/dev/null; then
            echo "Building for wasm32 needs 'rustup target add wasm32-unknown-unknown', or micromamba." >&2
            return 1
        fi
        micromamba create --yes --quiet --prefix "$home" --channel conda-forge --no-deps "rust=$version" \
            "rust-std-$(rustc --print host-tuple)=$version" "rust-std-wasm32-unknown-unknown=$version" >&2
    fi
    PATH=$home/bin:$PATH
}
