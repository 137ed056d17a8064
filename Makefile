PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: install demo test lint pins

install: .venv/.installed

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/.installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/goalsort run examples/synthetic_messages.csv --goal "Why is the customer unhappy?" --out runs/demo

# A thread each: torch's threads spin while they wait, which stalls the other worker.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

# With NumPy 2.6's thousands of overloads, pyright takes over ten minutes. So it reads the types of 2.5.
.venv/stubs: | .venv/.installed
	$(BIN)/python -m pip install --quiet --no-deps --no-compile --target $@ numpy==2.5.5

lint: install .venv/stubs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

# Run in a fresh .venv after changing a dependency.
pins:
	$(BIN)/python -m pip list --format freeze --exclude-editable --exclude pip | sed 's/+.*//' > constraints.txt
