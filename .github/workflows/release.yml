name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

concurrency: release

defaults:
  run:
    shell: bash

jobs:
  tree:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: npm run build
      - run: node build/release/check-tree.ts "$GITHUB_REF_NAME"

  ci:
    uses: ./.github/workflows/ci.yml

  locales:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: npx vitest run locales/parity

  drills:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: npm run build
      - run: npx vitest run drills

  audit:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: node build/release/check-dependencies.ts

  secret-scan:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0
      - uses: ./.github/actions/set-up
      - run: node build/release/check-secrets.ts

  installers:
    needs: tree
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, macos-15-intel, windows-2025, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      WITH_DISPLAY: ${{ startsWith(matrix.os, 'ubuntu') && 'xvfb-run --auto-servernum' || '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: npm run package
        env:
          CSC_LINK: ${{ runner.os == 'macOS' && secrets.MAC_CSC_LINK || '' }}
          CSC_KEY_PASSWORD: ${{ runner.os == 'macOS' && secrets.MAC_CSC_KEY_PASSWORD || '' }}
          APPLE_ID: ${{ runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_APP_SPECIFIC_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ runner.os == 'macOS' && secrets.APPLE_TEAM_ID || '' }}
          WIN_CSC_LINK: ${{ runner.os == 'Windows' && secrets.WIN_CSC_LINK || '' }}
          WIN_CSC_KEY_PASSWORD: ${{ runner.os == 'Windows' && secrets.WIN_CSC_KEY_PASSWORD || '' }}
      - run: ${{ env.WITH_DISPLAY }} node build/release/check-upgrade.ts dist/release
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Start the AppImage on a system that has user namespaces and no libfuse2
        if: runner.os == 'Linux'
        run: |
          sudo apt-get remove --yes libfuse2t64
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          ${{ env.WITH_DISPLAY }} node build/release/check-appimage.ts dist/release
      - uses: actions/upload-artifact@v4
        with:
          name: installers-${{ matrix.os }}
          path: |
            dist/release/*.dmg
            dist/release/*.exe
            dist/release/*.AppImage
            dist/release/*.deb
          if-no-files-found: error

  # Test builds are made on runners of their own and never uploaded, so that none can be published.
  protocol-smoke:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, macos-15-intel, windows-2025, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      WITH_DISPLAY: ${{ startsWith(matrix.os, 'ubuntu') && 'xvfb-run --auto-servernum' || '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: npm run package -- --smoke
      - run: ${{ env.WITH_DISPLAY }} node build/release/smoke-installed.ts dist/test

  live-smoke:
    needs: tree
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: npm run build
      - run: node build/release/live-smoke.ts live-smoke.json
        env:
          LIVE_ANTHROPIC_KEY: ${{ secrets.LIVE_ANTHROPIC_KEY }}
          LIVE_ANTHROPIC_MODEL: ${{ vars.LIVE_ANTHROPIC_MODEL }}
          LIVE_OPENAI_KEY: ${{ secrets.LIVE_OPENAI_KEY }}
          LIVE_OPENAI_MODEL: ${{ vars.LIVE_OPENAI_MODEL }}
          LIVE_GEMINI_KEY: ${{ secrets.LIVE_GEMINI_KEY }}
          LIVE_GEMINI_MODEL: ${{ vars.LIVE_GEMINI_MODEL }}
      - uses: actions/upload-artifact@v4
        with:
          name: live-smoke
          path: live-smoke.json
          if-no-files-found: error

  publish:
    needs: [tree, ci, locales, drills, audit, secret-scan, installers, protocol-smoke, live-smoke]
    permissions:
      contents: write
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: node build/release/publish.ts dist
        env:
          GH_TOKEN: ${{ github.token }}
