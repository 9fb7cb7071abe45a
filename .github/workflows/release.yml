name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  page:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@34e114876b0b11c390a56381ad16ebd13914f8d5 # v4
      - run: rustup default 1.95.0
      - run: script/build --page
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4
        with:
          name: viewer
          path: dist/whyred.html
      - run: |
          cd dist
          sha256sum whyred.html > whyred.html.sha256
          gh release create "$GITHUB_REF_NAME" --draft --notes-file ../CHANGELOG.md whyred.html whyred.html.sha256
        env:
          GH_TOKEN: ${{ github.token }}

  command:
    needs: page
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, node: linux-x64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, node: linux-arm64 }
          - { os: macos-latest, target: x86_64-apple-darwin, node: darwin-x64 }
          - { os: macos-latest, target: aarch64-apple-darwin, node: darwin-arm64 }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, node: win32-x64 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@34e114876b0b11c390a56381ad16ebd13914f8d5 # v4
      - run: rustup default 1.95.0
      # The command takes the viewer from here as it is built.
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4
        with:
          name: viewer
          path: dist
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - shell: bash
        run: |
          rustup target add "$TARGET"
          cargo build --release --locked -p whyred --target "$TARGET"
          [ "$RUNNER_OS" = Windows ] && program=whyred.exe || program=whyred
          tar -czf "whyred-$TARGET.tar.gz" LICENSE-MIT LICENSE-APACHE -C "target/$TARGET/release" "$program"
          openssl dgst -sha256 -r "whyred-$TARGET.tar.gz" >"whyred-$TARGET.sha256"
          gh release upload "$GITHUB_REF_NAME" "whyred-$TARGET.tar.gz" "whyred-$TARGET.sha256"
        env:
          TARGET: ${{ matrix.target }}
          GH_TOKEN: ${{ github.token }}
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4
        with:
          name: ${{ matrix.node }}
          path: |
            target/${{ matrix.target }}/release/whyred
            target/${{ matrix.target }}/release/whyred.exe

  npm:
    needs: command
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@34e114876b0b11c390a56381ad16ebd13914f8d5 # v4
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4
        with:
          pattern: "*-*64"
          path: npm/command/bin
      - run: chmod +x npm/command/bin/*/whyred* && cp LICENSE-* npm/command/
      # The release stays a draft until it has everything.
      - run: |
          gh release upload "$GITHUB_REF_NAME" "$(npm pack --silent ./npm/command)"
          gh release edit "$GITHUB_REF_NAME" --draft=false
        env:
          GH_TOKEN: ${{ github.token }}
