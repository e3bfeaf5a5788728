PYTHON ?= python3
BIN := .venv/bin
BENCH := .venv-bench/bin

.PHONY: help install scenario test test-axelrod lint bench

help:
	@echo 'make scenario NAME=ipd_coevolve [ARGS="--runs 200"]   run a study and write its report'
	@echo 'make install                                          set up .venv, which holds the evo command'
	@echo 'make test, make lint                                  the tests; ruff and mypy'
	@echo 'make bench [NAME=ipd]                                 time evo beside its peers, in .venv-bench'
	@echo 'make test-axelrod                                     test the bridge to the axelrod library'

install: .venv/installed

scenario: .venv/installed
	@$(if $(NAME),$(BIN)/evo run "$(NAME)" $(ARGS),echo 'Name a scenario, as in make scenario NAME=ipd_coevolve:'; $(BIN)/evo list; exit 2)

# The test processes fill the cores, so BLAS must not.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: .venv-bench/installed
	$(BENCH)/python -m benchmarks $(NAME)

test-axelrod: .venv-bench/installed
	$(BENCH)/pytest -q tests_axelrod

.venv/installed: setup.cfg
	@echo "Setting up .venv; this takes a minute, once." >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --editable . >&2
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

# The peers are kept apart: they are large, and some are not free for every use.
# pyfuzzylite and python-tsp pin old dependencies, but run on ours.
.venv-bench/installed: setup.cfg
	$(PYTHON) -m venv .venv-bench
	$(BENCH)/pip install --quiet --editable '.[bench]'
	$(BENCH)/pip install --quiet --no-deps pyfuzzylite python-tsp
	@touch $@
