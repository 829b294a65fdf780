# Signs in through npm's trusted publishing, so no token is stored. CONTRIBUTING.md has the set-up.
name: Publish

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  pack:
    runs-on: ubuntu-latest
    timeout-minutes: 30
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
      - name: Check that the tag names the version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm run release
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: '*.tgz'

  # A job of its own, so that nothing which the trial installs can sign in.
  publish:
    needs: pack
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      - run: npm publish ./*.tgz --provenance --access public
