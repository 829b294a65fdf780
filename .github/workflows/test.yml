name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
      - name: Put micromamba on the path
        run: dirname "$MAMBA_EXE" >> "$GITHUB_PATH"
      - run: .ci/run
        env:
          CHROMIUM_PATH: /usr/bin/google-chrome
