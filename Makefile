# Each target makes its own environment in .venv. Choose the interpreter with `make PYTHON=python3.12 ...`.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint accuracy benchmarks weights pins clean

demo: $(VENV)/installed
	@$(BIN)/answerpath ask --from examples/films.csv --batch examples/demo.txt --evidence 2

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest -q --numprocesses 2 --dist loadfile $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Under three minutes, once the models are here. Fails if a sample of a public set scores below its recorded level.
accuracy: $(VENV)/installed
	$(BIN)/answerpath download
	$(BIN)/python -m benchmarks.accuracy

# Hours. Each result is also kept in build/benchmarks, and one that fails does not stop the rest.
BENCHMARKS ?= accuracy graphs tables workplace_questions links sql_plans \
	text_search text_answers text_fan_out models_cascade models_extraction \
	lab_parsing lab_sparql lab_overhead lab_studies speed orders serving remote cluster

benchmarks: $(VENV)/installed-dev
	$(INSTALL) --constraint constraints.txt --editable '.[benchmarks]'
	@rm -rf build/benchmarks && mkdir -p build/benchmarks
	@for name in $(BENCHMARKS); do \
	  echo "python -m benchmarks.$$name"; \
	  { $(BIN)/python -u -m benchmarks.$$name || echo $$name >> build/benchmarks/failed; } | tee build/benchmarks/$$name.txt; \
	done
	@if [ -e build/benchmarks/failed ]; then echo failed: $$(cat build/benchmarks/failed) >&2; exit 1; fi

# Hours. Rebuilds the planner's network and its small models. Run it again to resume.
weights: $(VENV)/installed
	$(INSTALL) --constraint constraints.txt --editable '.[training]'
	$(BIN)/python -m training.network.train
	$(BIN)/python -m training.tables.calibrate
	$(BIN)/python -m training.graphs.calibrate

# Pins the newest versions that pyproject.toml allows.
pins:
	$(PYTHON) -m venv --clear $(VENV)-pins
	$(VENV)-pins/bin/python -m pip install --quiet --editable '.[dev]'
	{ echo '# The versions that the tests run on. Refresh with `make pins`.'; \
	  $(VENV)-pins/bin/python -m pip freeze --exclude-editable; } > constraints.txt
	rm -rf $(VENV)-pins

clean:
	rm -rf $(VENV) build dist .mypy_cache .ruff_cache .pytest_cache .import_linter_cache .hypothesis

$(VENV)/created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "answerpath needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/installed: $(VENV)/created pyproject.toml constraints.txt
	$(INSTALL) --constraint constraints.txt --editable .
	@touch $@

$(VENV)/installed-dev: $(VENV)/created pyproject.toml constraints.txt
	$(INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch $@ $(VENV)/installed
