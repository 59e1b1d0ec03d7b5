name: test
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      LECTURE_DATA_DIR: build/data
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # A test runs an earlier release's notebooks.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Fetch the real series, without which its tests skip
        run: >
          curl --fail --silent --show-error --create-dirs --output build/data/changepointdata.txt
          https://raw.githubusercontent.com/stan-dev/example-models/2847a61097354785ceda9fba40c7f761d6664491/Bayesian_Cognitive_Modeling/ParameterEstimation/DataAnalysis/changepointdata.txt
      - run: python run.py lint
      - run: python run.py test
