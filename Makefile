PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test lint installed peers pin

run: $(READY)
	$(BIN)/ushapelet app $(ARGS)

test: $(READY)
	$(BIN)/pytest $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Checks an installation outside the checkout. FROM may be git, and VERSIONS newest.
FROM ?= wheel
VERSIONS ?= pinned
installed:
	tests/installed.sh $(FROM) $(VERSIONS) "$(PYTHON)"

$(READY): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@

# The tools that benchmarks/ compares with need an older numpy, so they live apart.
peers:
	$(PYTHON) -m venv .venv-peers
	FORCE_NO_CUDA=1 .venv-peers/bin/python -m pip install --quiet \
		--requirement benchmarks/requirements.txt --editable .

# Needs uv.
pin:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.txt
