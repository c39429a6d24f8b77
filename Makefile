PYTHON ?= python3
CORES ?= 4
BIN := .venv/bin
TESTING := --quiet --numprocesses auto --dist loadgroup --no-loadscope-reorder

NEW_ENOUGH = $(filter True,$(shell $(PYTHON) -c "import sys; print(sys.version_info >= (3, 11))" 2>&1 || true))
CHECK_PYTHON = $(if $(NEW_ENOUGH),,$(error eigenreport needs Python 3.11 or later, and $(PYTHON) is older or missing. \
	Name another, as in: make run PYTHON=python3.12))

.PHONY: setup run test test-lowest lint bench

# What a run needs.
.venv/runnable: requirements.txt pyproject.toml
	$(CHECK_PYTHON)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q src
	touch $@

# The same, with the test tools, the linters and the Slurm plugin.
.venv/installed: .venv/runnable requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements.txt --requirement requirements-dev.txt
	touch $@

setup: .venv/installed

run: .venv/runnable
	$(BIN)/snakemake --cores $(CORES)

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest $(TESTING)

# The tests at the lowest version of each library that pyproject.toml allows.
test-lowest:
	$(CHECK_PYTHON)
	$(PYTHON) -m venv --clear .venv-lowest
	sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\([^,]*\).*",$$/\1==\2/p' pyproject.toml > .venv-lowest/lowest.txt
	.venv-lowest/bin/pip install --quiet --requirement .venv-lowest/lowest.txt --editable ".[dev]"
	OMP_NUM_THREADS=1 .venv-lowest/bin/pytest $(TESTING)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

bench: setup
	$(BIN)/python benchmarks/run.py
