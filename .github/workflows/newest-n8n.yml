# The package reads n8n's private state, which any release of n8n may move.
name: Newest n8n

on:
  schedule:
    - cron: '17 4 * * 1'
  workflow_dispatch:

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
      - run: echo "TEST_N8N_VERSION=$(npm view n8n version)" >> "$GITHUB_ENV"
      - run: npm test -- --selectProjects e2e
        env:
          CHROMIUM_PATH: /usr/bin/google-chrome
