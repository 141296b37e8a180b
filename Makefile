# Needs Python 3.11 or later. Each target sets up .venv for itself.
PYTHON ?= $(shell python3.11 -V >/dev/null 2>&1 && echo python3.11 || echo python3)
BIN := .venv/bin
PREDICTIONS := examples/predictions
REPORT := examples/predictions/report.html
CODE := src tests benchmarks examples docs/hooks

# Tests start many Pythons, each of which would compile its imports anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo docs test test-spark test-package test-lowest pin lint bench bench-growth bench-scale coverage lock

demo: .venv/demo-installed $(PREDICTIONS)/digits.csv
	$(BIN)/surescore evaluate $(PREDICTIONS)/breast_cancer.csv \
	    --y-true diagnosis --pos-label malignant --y-score logistic
	@echo
	$(BIN)/surescore compare $(PREDICTIONS)/breast_cancer.csv \
	    --y-true diagnosis --pos-label malignant --y-score naive_bayes logistic \
	    --baseline naive_bayes --require 'diff(roc_auc)>=-0.01' -o $(REPORT)
	@echo
	$(BIN)/surescore compare $(PREDICTIONS)/digits.csv \
	    --y-true digit --y-pred naive_bayes logistic forest --metrics accuracy f1_macro
	@echo
	@echo "Open $(REPORT) in a browser to see the second of these as a page."

# SWEEP=1, here and below, adds the slow variations.
test: .venv/dev-installed $(PREDICTIONS)/digits.csv
	$(BIN)/python -m pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null || echo \
	    "The browser tests were SKIPPED: no chromium on PATH. On Debian: apt-get install chromium"

# Needs Java 17.
test-spark: .venv/spark-installed
	$(BIN)/python -m pytest -q tests/spark

# Both try the last commit in fresh environments. Example: make test-package PYTHONS='python3.14'
test-package: $(BIN)/uv
	tests/package/install.sh $(BIN)/uv $(PYTHON) $(PYTHONS)

# `make test-lowest TESTS=tests/cli` runs only those.
test-lowest: $(BIN)/uv
	tests/package/lowest.sh $(BIN)/uv $(PYTHON) $(TESTS)

# Adds new public names, flags and JSON keys to those that the tests keep from changing.
pin: .venv/dev-installed
	PYTHONPATH=tests $(BIN)/python tests/compatibility/test_public_interface.py

docs: .venv/dev-installed
	$(BIN)/mkdocs build --strict
	@echo "Open site/index.html in a browser."

lint: .venv/dev-installed
	$(BIN)/ruff check $(CODE)
	$(BIN)/ruff format --check $(CODE)
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

# `make bench ROWS=compare` runs only the rows whose name holds that word.
bench: .venv/dev-installed
	$(BIN)/python benchmarks/speed.py $(ROWS)

# `make bench-growth ROWS=slices` multiplies only that by ten.
bench-growth: .venv/dev-installed
	$(BIN)/python benchmarks/growth.py $(ROWS)

# `make bench-scale ROWS=1e9` measures other sizes than 1e7, 3e7 and 1e8 rows. Needs Java 17.
bench-scale: .venv/spark-installed
	$(BIN)/python benchmarks/scale.py $(ROWS)

# The held-out scenarios, which the manual reports. Work on the recipe with the others, as in
# `make coverage STUDY="tuning --design groups --metrics f1"`. STUDY=--help says more.
STUDY ?= held-out --save build/held-out.pickle --picture docs/coverage.png
coverage: .venv/dev-installed
	OMP_NUM_THREADS=1 PYTHONPATH=benchmarks $(BIN)/python -m coverage_study $(STUDY)

# Keeps the versions already pinned. To move them all: make lock UPGRADE=--upgrade
lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --extra sklearn --group dev --universal $(UPGRADE) \
	    --python-version 3.11 --no-annotate --custom-compile-command "make lock" \
	    --quiet --output-file requirements-dev.txt
	$(BIN)/uv pip compile pyproject.toml --extra spark --universal $(UPGRADE) \
	    --python-version 3.11 --no-annotate --custom-compile-command "make lock" \
	    --constraint requirements-dev.txt --quiet --output-file requirements-spark.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv

.venv/demo-installed: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint requirements-dev.txt --editable '.[sklearn]'
	@touch $@

.venv/dev-installed: pyproject.toml requirements-dev.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --requirement requirements-dev.txt --editable .
	@touch $@ .venv/demo-installed

# PySpark comes as source, and compressing its jars into a wheel would take most of the time.
.venv/spark-installed: requirements-spark.txt .venv/dev-installed | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --requirement requirements-spark.txt \
	    --config-settings-package=pyspark:--build-option=--compression=stored
	@touch $@

$(PREDICTIONS)/digits.csv: examples/make_predictions.py | .venv/demo-installed
	$(BIN)/python examples/make_predictions.py $(PREDICTIONS)
