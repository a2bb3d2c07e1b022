name: Test and bundle

on: [push, pull_request, workflow_dispatch]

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
          # A bundle needs a glibc at least as new as the one it was built on.
          - { os: ubuntu-24.04 }
          - { os: windows-latest, program: bayesgui.exe }
          - { os: macos-latest, program: BayesGUI.app/Contents/MacOS/bayesgui }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Run every check, and build the bundle
        if: runner.os == 'Linux'
        run: |
          sudo bash packaging/debian-packages.sh
          bash .ci/run

      - name: Test, and build the bundle
        if: runner.os != 'Linux'
        run: |
          python packaging/run.py pytest -n 2
          python packaging/run.py python packaging/build.py
          cd "$RUNNER_TEMP"
          "$GITHUB_WORKSPACE/dist/bayesgui/${{ matrix.program }}" self-test

      - name: Make the installer, and try it
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          python packaging/run.py python packaging/windows/make_installer.py
          python packaging/run.py python packaging/windows/try_installer.py

      - uses: actions/upload-artifact@v4
        with:
          name: bayesgui-${{ runner.os }}
          path: dist/bayesgui-*
          if-no-files-found: error
