name: test
on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "0 5 1 * *" # monthly, to learn that it no longer installs before a class does
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # A test runs the first release's notebooks.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python run.py lint
      - run: python run.py test
