# shellcheck shell=bash
# Sourced by every script: goes to the checkout, and puts the tools that script/setup installs on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
TOOLS="${WHYRED_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/whyred}"
export PATH="$TOOLS/conda/bin:$TOOLS/cargo/bin:$TOOLS/extra/bin:$PATH:$PWD/node_modules/.bin"
# Paths in panic messages would tell of the machine that built the page or the npm package.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"

has() { command -v "$1" >/dev/null; }
has_target() { has rustc && [ -d "$(rustc --print target-libdir --target "$1" 2>/dev/null)" ]; }

fail() {
  echo "$1" >&2
  exit 1
}

# Installs a Debian package, where that takes no password.
apt_install() {
  has apt-get && [ "$(id -u)" = 0 ] && apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

# Installs conda-forge packages into the folder $1 of the tools.
conda_install() {
  local prefix="$TOOLS/$1" verb=create
  shift
  [ -d "$prefix/conda-meta" ] && verb=install
  has micromamba && micromamba "$verb" -y -q -p "$prefix" -c conda-forge "$@"
}
