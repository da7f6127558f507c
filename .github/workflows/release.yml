name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: write

jobs:
  draft:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: The tag must be the crate's version, as the Action finds its binary by that
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: taiki-e/create-gh-release-action@v1
        with:
          changelog: CHANGELOG.md
          draft: true
          token: ${{ github.token }}

  binaries:
    needs: draft
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: x86_64-apple-darwin, runner: macos-15 }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: oas-extract
          target: ${{ matrix.target }}
          locked: true
          tar: all
          zip: none
          checksum: sha256
          token: ${{ github.token }}

  publish:
    needs: binaries
    runs-on: ubuntu-24.04
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - name: Pack the npm wrapper
        run: |
          gh release download "$GITHUB_REF_NAME" --pattern '*.tar.gz' --dir archives
          npm/pack.sh archives
          gh release upload "$GITHUB_REF_NAME" archives/*.tgz
      - name: Publish the release
        run: gh release edit "$GITHUB_REF_NAME" --draft=false
      - name: Publish to npm, where the repository has a token
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        if: env.NPM_TOKEN != ''
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm publish ./archives/*.tgz
