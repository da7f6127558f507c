#!/usr/bin/env bash
# Puts oas-extract on the PATH: the release of this Action's version, else a build of its source.
set -euo pipefail

home=$RUNNER_TEMP/oas-extract
version=$(sed -n 's/^version = "\([^"]*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
mkdir -p "$home/bin"
cd "$home"

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=x86_64-unknown-linux-musl ;;
  Linux-ARM64) target=aarch64-unknown-linux-musl ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc ;;
  *) target= ;;
esac
name=oas-extract-$target

fail() {
  echo "::error title=oas-extract::$1"
  exit 2
}

# Returns 1 where the release has no such file. Any other failure ends the step.
download() {
  local status
  status=$(curl --silent --show-error --location --retry 3 --max-time 120 --output "$1" \
    --write-out '%{http_code}' "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/$1") ||
    fail "cannot download $1"
  [[ $status == 404 ]] && return 1
  [[ $status == 200 ]] || fail "cannot download $1: status $status"
}

sha256() {
  if [[ $RUNNER_OS == macOS ]]; then shasum --algorithm 256; else sha256sum; fi | cut -c 1-64
}

if [[ -n $target && -n $ACTION_REPOSITORY ]] && download "$name.tar.gz"; then
  download "$name.sha256" || fail "the release has no checksum for $name.tar.gz"
  grep -q "^$(sha256 <"$name.tar.gz") " "$name.sha256" || fail "the checksum of $name.tar.gz is wrong"
  tar -xzf "$name.tar.gz" -C bin
else
  echo "There is no release binary of version $version for this runner, so it is built from source."
  cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$home"
fi
echo "$home/bin" >>"$GITHUB_PATH"
