# Each target makes the environment that it needs, from the locked versions in requirements/.
PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo

.PHONY: demo test lint bench accuracy costs estimates lock clean

demo: .venv/.has-base
	@mkdir -p $(DEMO)
	$(BIN)/cart train sample_data/iris.csv --target Species -o $(DEMO)/iris.pkl
	@echo
	$(BIN)/cart predict $(DEMO)/iris.pkl sample_data/new.csv --explain
	@echo
	$(BIN)/cart show $(DEMO)/iris.pkl --rules
	@echo
	$(BIN)/cart export $(DEMO)/iris.pkl -o $(DEMO)/iris.html

test: .venv/.has-dev
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 8 --dist worksteal

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv-bench/.has-bench
	.venv-bench/bin/python -m benchmarks.speed

accuracy: .venv-bench/.has-bench
	.venv-bench/bin/python -m benchmarks.accuracy

estimates: .venv-bench/.has-bench
	.venv-bench/bin/python -m benchmarks.estimates

costs: .venv-bench/.has-bench
	.venv-bench/bin/python -m benchmarks.costs

# $(call install,ENVIRONMENT): the target's lock file, then this checkout, editable.
define install
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"cart needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	test -x $(1)/bin/pip || $(PYTHON) -m venv $(1)
	$(1)/bin/pip install --quiet --disable-pip-version-check --no-deps -r $<
	$(1)/bin/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	@touch $@
endef

.venv/.has-%: requirements/%.txt pyproject.toml
	$(call install,.venv)

.venv-bench/.has-bench: requirements/bench.txt pyproject.toml
	$(call install,.venv-bench)

# Only this target needs uv. `make lock UPGRADE=--upgrade` moves to the newest versions.
LOCK := uv pip compile pyproject.toml --group build --universal --python-version 3.11 \
	--quiet --no-annotate --custom-compile-command 'make lock' $(UPGRADE)

lock:
	$(LOCK) --group dev -o requirements/dev.txt
	$(LOCK) -c requirements/dev.txt -o requirements/base.txt
	$(LOCK) -c requirements/dev.txt --extra bench --extra cluster -o requirements/bench.txt

clean:
	rm -rf .venv .venv-bench build dist
