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
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15 }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      # Without this the binary needs the Visual C++ runtime, which not every Windows has.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - name: Install a C compiler for musl, which mimalloc and aws-lc need
        if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq musl-tools
      - run: cargo fetch --locked
      - uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: oas-extract
          target: ${{ matrix.target }}
          build-tool: cargo
          tar: all
          zip: none
          checksum: sha256
          token: ${{ github.token }}
      - name: The binary must start
        # The runner for macOS has an arm64 processor.
        if: matrix.target != 'x86_64-apple-darwin'
        shell: bash
        run: target/${{ matrix.target }}/release/oas-extract --version

  publish:
    needs: binaries
    runs-on: ubuntu-24.04
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - name: Attach the npm tarball that holds every binary
        run: |
          gh release download "$GITHUB_REF_NAME" --pattern '*.tar.gz' --dir archives
          npm/pack.sh archives
          gh release upload --clobber "$GITHUB_REF_NAME" archives/*.tgz
      - name: Publish the release
        run: gh release edit "$GITHUB_REF_NAME" --draft=false

  npm:
    needs: publish
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Install an npm that knows trusted publishing
        run: npm install --global 'npm@^11.5.1'
      - run: gh release download "$GITHUB_REF_NAME" --pattern '*.tar.gz' --dir archives
        env:
          GH_TOKEN: ${{ github.token }}
      - run: npm/publish.sh archives --provenance
