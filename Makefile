# Each target sets up .venv first, from Python 3.11 or later alone.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test lint

install:
	$(PYTHON) start.py install

run: install
	$(BIN)/python -m auie_jax.main --config=configs/default.py

test:
	$(PYTHON) start.py test

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 auie_jax start.py
