name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      image: swift:6.3
      # The sanitizers turn address randomisation off, the leak checker traces its own process, and the check of
      # files mounts a small disk.
      options: --privileged
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          # For actionlint.
          go-version: stable
          cache: false
      - run: bash .ci/run

  macos:
    runs-on: macos-26
    steps:
      - uses: actions/checkout@v6
      # The tests need Swift 6.3, which the image's default Xcode may not have.
      - run: sudo xcode-select --switch "$(ls -d /Applications/Xcode_*.app | sort -V | tail -1)"
      - run: bash .ci/run examples outside tests
      - run: swift build --build-tests -Xswiftc -warnings-as-errors
      - name: Build for iOS
        run: |
          for scheme in TidingsJSON TidingsMacros TidingsCombine TidingsSwiftUI TidingsTesting; do
            xcodebuild build -quiet -skipMacroValidation -scheme "$scheme" \
              -destination generic/platform=iOS
          done
