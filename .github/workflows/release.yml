name: Release

on:
  push:
    tags: ["v[0-9]*"]
  # Builds and tries the wheels, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  wheel:
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check that the tag is the crate's version
        if: github.event_name == 'push'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Put the licences where maturin looks for them
        run: cp LICENSE-* packaging/
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: packaging
          args: --release --out dist
          manylinux: auto
      - run: packaging/try-wheel packaging/dist
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.os }}
          path: packaging/dist/*.whl
          if-no-files-found: error

  github:
    if: github.event_name == 'push'
    needs: wheel
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/*.whl --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  # Needs a trusted publisher on PyPI, and the repository variable PUBLISH_TO_PYPI set to `true`.
  pypi:
    if: github.event_name == 'push' && vars.PUBLISH_TO_PYPI == 'true'
    needs: wheel
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
