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
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: python3 run.py lint
      - run: python3 run.py test
