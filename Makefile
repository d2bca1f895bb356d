# Needs Python 3.11 or later and Rust. Each target installs what else it needs into .venv.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export VIRTUAL_ENV := $(CURDIR)/.venv
export PYO3_PYTHON := $(BIN)/python

.PHONY: demo test lint bench wheel build

demo: build
	mkdir -p demo
	$(BIN)/python -c "import procmine; procmine.example_log().save('demo/loans.csv')"
	$(BIN)/procmine discover demo/loans.csv --out demo

test: .venv/test build
	cargo test --quiet --profile quick -p procmine-core
	$(BIN)/pytest -q -n auto

lint: .venv/test .venv/lint build
	cargo fmt --check
	cargo clippy --quiet --workspace --all-targets -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest procmine._core

bench: .venv/test .venv/peers build
	$(BIN)/python -m benches.race --write

# On Linux, zig links against an old glibc, so that the wheel runs on any current distribution.
wheel: .venv/tools
ifeq ($(shell uname),Linux)
	$(BIN)/uv pip install --quiet ziglang
	PATH="$(BIN):$$PATH" maturin build --release --sdist --out dist --zig --compatibility manylinux_2_17
else
	$(BIN)/maturin build --release --sdist --out dist
endif

build: .venv/tools
	PATH="$(BIN):$$PATH" maturin develop --quiet --release --uv

.venv/tools:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv maturin
	touch $@

.venv/test .venv/lint .venv/peers: .venv/tools pyproject.toml
	$(BIN)/uv pip install --quiet --group $(@F)
	touch $@
