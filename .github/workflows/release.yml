name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: pipx install maturin==1.16.0 && pipx install uv
      - run: scripts/dist dist
      - run: scripts/check-packages dist
      - name: Check that the archive is for the tag, and run the main job from it
        env:
          NAME: hookwright-${{ github.ref_name }}-${{ matrix.target }}
        run: |
          tar -xzf "dist/$NAME.tar.gz" -C "$RUNNER_TEMP"
          scripts/smoke-test "$RUNNER_TEMP/$NAME/hookwright"
      - name: Keep one copy of the launcher's package, which is the same on every platform
        if: matrix.target != 'x86_64-unknown-linux-gnu'
        run: rm dist/hookwright-[0-9]*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*

  # The packages are only attached to the release. Nothing goes to PyPI, npm or crates.io.
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum ./hookwright-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./hookwright-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
