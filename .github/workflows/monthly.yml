# To learn that the lecture no longer installs before a class does. GitHub switches off a scheduled
# workflow after 60 idle days, so the schedule has a file of its own, and pushes are still tested.
name: monthly
on:
  schedule:
    - cron: "17 5 1 * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  test:
    uses: ./.github/workflows/test.yml
