# The entry points of a checkout. Each works from a bare clone: it runs the set-up that it needs.
# The parts add their own targets in make/*.mk. `make help` lists them all.

PYTHON ?= python3
JOBS ?= 2
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
# Sage is installed without bytecode. If none were written, every process would compile it again.
unexport PYTHONDONTWRITEBYTECODE
C_TOOLS := gcc libc6-dev libssl-dev
ACTIONLINT := .tools/actionlint/bin/actionlint

# $(call need,PACKAGE...) is a recipe line that installs Debian packages, or else names them.
need = @make/need.sh $(1)
# The checkout's own path may hold spaces and quotes, so a recipe takes it only through $(call here).
quote = '$(subst ','\'',$(1))'
here = $(call quote,$(abspath $(1)))
IMPL_SETTINGS = --no-print-directory PYTHON=$(subst $$,$$$$,$(call here,$(BIN)/python))
sources = $(wildcard $(shell git ls-files $(1)))

.DEFAULT_GOAL := help
.PHONY: help setup setup-sage setup-tests library lint lint-workflows pytest test test-install
.PHONY: test-packages install wheel clean

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | \
		awk -F ':.*## ' '{ printf "  make %-18s %s\n", $$1, $$2 }'

setup: $(VENV)/.core library ## Make .venv/bin/oilproof and the C library, without Sage

# The lessons and the attacks need no C, so a machine that cannot have a compiler goes on without.
setup-sage: $(VENV)/.all ## Add Sage and the Python tools for tests (1.5 GB)
	@if make/need.sh $(C_TOOLS) && command -v $(firstword $(CC)) >/dev/null; \
	then $(MAKE) -s library; else echo "Going on without the C library." >&2; fi

# Side by side: on a fresh machine each of the two takes a minute or more.
setup-tests: setup
	@$(MAKE) -s -j2 $(VENV)/.all test-packages

test-packages:
	$(call need,$(shell grep -v '^#' packages.txt))

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or later is needed: try make PYTHON=python3.11" >&2; exit 2; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || make/need.sh python3-venv
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml requirements.txt | $(BIN)/python
	$(PIP) install --constraint requirements.txt --editable .
	@touch $@

# requirements.txt lists every package, and says why pip may not choose among them.
$(VENV)/.all: requirements.txt | $(VENV)/.core
	@case "$$(uname -m) $$($(BIN)/python -V)" in "aarch64 Python 3.11."*) \
		make/need.sh gcc libc6-dev python3-dev;; esac
	$(PIP) install --no-compile --no-deps --requirement requirements.txt
	@touch $@

library: | $(BIN)/python
	$(call need,$(C_TOOLS))
	@$(MAKE) -s -C impl $(IMPL_SETTINGS) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

lint: setup-tests lint-workflows ## Check format, style and types
	$(BIN)/ruff format --check $(call sources,'*.py')
	$(BIN)/ruff check $(call sources,'*.py')
	$(BIN)/mypy
	$(BIN)/mypy docs/site
	@clang-format-19 --dry-run --Werror $(call sources,'*.c' '*.h')

lint-workflows:
	@if command -v actionlint >/dev/null; then actionlint; \
	elif [ -x $(ACTIONLINT) ]; then $(ACTIONLINT); \
	elif command -v micromamba >/dev/null; then \
		micromamba create -q -y -p $(call here,.tools/actionlint) -c conda-forge actionlint && \
		$(ACTIONLINT); \
	else echo "SKIPPED: the workflows' check needs actionlint, or micromamba to install it"; fi

pytest: setup-tests ## Run the tests alone; TESTS=tests/cli picks some
	$(BIN)/pytest --numprocesses $(JOBS) --dist worksteal $(TESTS)

# One at a time, whatever -j says: each of them uses every core.
test: ## Run lint, pytest, prove, saw-quick and coq
	@$(MAKE) --no-print-directory lint
	@$(MAKE) --no-print-directory pytest
	@$(MAKE) --no-print-directory prove
	@$(MAKE) --no-print-directory saw-quick
	@$(MAKE) --no-print-directory coq

install: library ## Install the C library, its headers and its packages; takes PREFIX and DESTDIR
	@$(MAKE) -C impl $(IMPL_SETTINGS) install INSTALL_FROM=..

wheel: | $(BIN)/python ## Build the wheel, in dist/
	$(call need,$(C_TOOLS))
	$(PIP) wheel --no-deps --wheel-dir dist .

test-install: setup-tests ## Install from a wheel and from a git URL, then sign and prove
	$(BIN)/pytest -m sweep tests/project

clean: ## Remove what was built, but keep .venv and .tools
	rm -rf build dist impl/build impl/lib .hypothesis .mypy_cache .pytest_cache .ruff_cache

include $(sort $(wildcard make/*.mk))
