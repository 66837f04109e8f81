PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

.PHONY: install demo test test-slow lint

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt -e '.[test,lint]'
	touch $@

demo: install
	$(BIN)/critsweep run examples/demo.yaml --out results/demo
	$(BIN)/critsweep report results/demo

test: install
	$(BIN)/pytest -n 2

test-slow: install
	$(BIN)/pytest -m slow

# mypy finds packages by folder name, so it sees the checkout through a link called critsweep.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	links=$$(mktemp -d) && trap 'rm -r "$$links"' EXIT && ln -s "$(CURDIR)" "$$links/critsweep" && cd "$$links" && \
	$(BIN)/mypy --config-file critsweep/pyproject.toml --cache-dir "$(CURDIR)/.mypy_cache" \
		-p critsweep.envs -p critsweep.core -p critsweep.analysis -p critsweep.sweep
