PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
# Checks the pages' scripts and styles. It needs npm, which nothing else does.
BIOME := npx --yes @biomejs/biome@2.6.12
# The only packages that may be built from source. Both are small: connection-pool is plain Python,
# and immutables has wheels up to Python 3.13.
FROM_SOURCE := connection-pool immutables

.PHONY: setup run app test lint lock

run: setup
	$(BIN)/polymerid run --cores $(CORES) $(ARGS)

app: setup
	$(BIN)/polymerid serve $(ARGS)

test: setup
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

setup: .venv/.ready

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	$(BIOME) ci --error-on-warnings

# Needs uv. Keeps the pinned versions where pyproject.toml allows; ARGS=--upgrade moves them all.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock $(ARGS)

.venv/.ready: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"polymerid needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	@$(PYTHON) -c 'import platform, sys; sys.exit(sys.platform == "darwin" and \
		platform.machine() == "x86_64" and \
		"polymerid cannot be installed with a Python for Intel Macs, for which numba is no longer built.")'
	$(PYTHON) -m venv .venv
	@echo "Installing the packages of requirements.lock. This takes a minute or two."
	@$(BIN)/pip install --quiet --constraint requirements.lock $(FROM_SOURCE) || { \
		echo "If pip could not build immutables: with Python 3.14 or newer, it needs a C compiler" \
			"and Python's headers. Install them, or remove .venv and use Python 3.11 to 3.13." >&2; \
		exit 1; }
	@$(BIN)/pip install --quiet --only-binary :all: --requirement requirements.lock --editable '.[dev]' || { \
		echo "If pip found no matching distribution: requirements.lock has wheels for Python 3.11 to" \
			"3.15 on a current system. Remove .venv, and name another Python: make PYTHON=python3.12" >&2; \
		exit 1; }
	$(BIN)/python -m compileall -q polymerid
	$(BIN)/python -c 'from polymerid.trees import compile_kernels; compile_kernels()'
	touch $@
