# A tag such as v0.1.0 builds every package and drafts a release. Started by hand, it only builds.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs the glibc that it was built with, so Linux builds in a container with an
          # older one than the runner's: Debian 11, with glibc 2.31.
          - runner: ubuntu-24.04
            container: python:3.13-bullseye
          - runner: ubuntu-24.04-arm
            container: python:3.13-bullseye
          - runner: macos-26
          - runner: macos-26-intel
          - runner: windows-2025
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container || '' }}
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # setup-python's builds are for Ubuntu, so the container uses its own. It has no rustup.
      - name: Set up the container
        if: matrix.container
        run: |
          curl --proto '=https' --tlsv1.2 --silent --show-error --fail https://sh.rustup.rs |
            sh -s -- -y --no-modify-path --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - uses: actions/setup-python@v7
        if: ${{ !matrix.container }}
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v7
        with:
          node-version: 22
          package-manager-cache: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - run: scripts/package
      - name: Build the extension
        run: |
          binary=target/release/knockon
          if [[ $RUNNER_OS == Windows ]]; then binary+=.exe; fi
          scripts/extension --binary "$binary"
          mv target/*.vsix target/dist

      - name: Install the wheel and run it
        run: |
          python -m pip install --no-index target/dist/*.whl
          knockon check crates/model/src/lib.rs
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: diff <(knockon --version) <(echo "knockon ${GITHUB_REF_NAME#v}")

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/dist
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum knockon-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes knockon-* SHA256SUMS
