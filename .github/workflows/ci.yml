name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: .ci/run

  laptops:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      # One command to a step, since PowerShell carries on after one that fails.
      - run: python -m pip install --requirement requirements.txt --editable .
      - name: Analyse Iris
        run: eigenreport run
      - run: mkdir study
      - name: Write a config for a table
        run: eigenreport init ../tests/data/numerics/base.csv --label class
        working-directory: study
      - name: Analyse that table
        run: eigenreport run
        working-directory: study
      - name: Find both reports
        run: test -s results/iris/report.html && test -s study/results/base/report.html
        shell: bash
      - run: python -m pip install --constraint requirements-dev.txt mpmath odfpy openpyxl polars pytest pytest-xdist
      - name: Run the tests of files, numbers and figures
        run: >-
          python -m pytest --quiet
          tests/config/test_config.py tests/figures tests/reading tests/results
          tests/test_installing.py tests/models/test_models.py tests/config/test_platforms.py
          tests/methods/test_reference_values.py tests/pipeline/test_stages.py tests/statistics/test_significance.py
          tests/methods/test_textbook.py
