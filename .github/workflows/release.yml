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
        # The oldest Ubuntu, since a binary needs the glibc that it was built with.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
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

      - uses: actions/upload-artifact@v4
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
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum knockon-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes knockon-* SHA256SUMS
