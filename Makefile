# Needs only Python 3.11 or later. Everything else is installed into .venv.
PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
export DENO_NO_UPDATE_CHECK := 1
# The tests start many processes, and each would compile JAX from source again.
unexport PYTHONDONTWRITEBYTECODE
BIN := $(CURDIR)/.venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt
PAGE := backend/talweg/static/index.html

.PHONY: run test lint types reference page browser benchmarks pins

run: $(PAGE)
	$(BIN)/talweg $(ARGS)

test: lint browser .venv/torch
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

lint: $(PAGE) types
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python tools/generate_reference.py --check
	$(BIN)/python tools/generate_constants.py --check
	cd frontend && $(BIN)/deno task --quiet check

# The page's TypeScript types, from the Python models.
types: .venv/dev
	$(BIN)/python tools/generate_types.py

reference: .venv/app
	$(BIN)/python tools/generate_reference.py
	$(BIN)/python tools/generate_constants.py

page: $(PAGE)

browser: .venv/dev
	command -v chromium-headless-shell || command -v chromium || command -v chromium-browser || $(BIN)/playwright install --with-deps --only-shell chromium

benchmarks: $(PAGE) browser .venv/torch
	for file in $(filter-out benchmarks/timing.py,$(wildcard benchmarks/*.py)); do $(BIN)/python $$file || exit; done

pins: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --no-header --all-extras --group dev \
		pyproject.toml --output-file constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/app: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable . deno
	touch $@

.venv/dev: .venv/app
	$(INSTALL) --group dev
	touch $@

# The reference for tests and benchmarks. It comes through pip, whose settings may offer a build for the CPU alone.
.venv/torch: .venv/dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check torch==2.13.0 pytorch-optimizer==4.1.2
	touch $@

$(PAGE): .venv/app $(shell find frontend -name node_modules -prune -o -type f ! -name generated.ts -print)
	cd frontend && $(BIN)/deno install --frozen --quiet && $(BIN)/deno task --quiet build
