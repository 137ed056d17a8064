PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint pins

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/goalsort run examples/synthetic_messages.csv --goal "Why is the customer unhappy?" --out runs/demo

# A thread each: torch's threads spin while they wait, which stalls the other worker.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

# Run in a fresh .venv after changing a dependency.
pins:
	$(BIN)/python -m pip list --format freeze --exclude-editable --exclude pip | sed 's/+.*//' > constraints.txt
