name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: make test-all

  llama:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/deps.sh test
      - run: scripts/install-llama.sh
      - run: scripts/test.sh llama

  # A job of its own, so that nothing else runs on the machine while it times.
  gate:
    if: github.event_name == 'pull_request'
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      # This is the pull request merged into its base, so the first parent lacks only the change.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - run: scripts/deps.sh run
      - name: Compare with the base
        run: |
          status=0
          scripts/compare.sh HEAD^1 -o md | tee -a "$GITHUB_STEP_SUMMARY" || status=$?
          case $status in
            0) exit 0 ;;
            1) level=error verdict='A kernel is wrong.' ;;
            3) level=error verdict='A kernel got slower or vanished.' ;;
            4) level=warning verdict='Cannot tell whether a kernel got slower: run the job again.' ;;
            *) level=error verdict='The comparison could not be made: see the log.' ;;
          esac
          printf '\n**%s**\n' "$verdict" >>"$GITHUB_STEP_SUMMARY"
          echo "::$level title=packbench::$verdict"
          [[ $level == warning ]] || exit "$status"
