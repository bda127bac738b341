# Shortcuts only. Each sets up what it needs in .venv.

PYTHON ?= python3
MODE ?= cpu
BIN := .venv/bin
READY := .venv/ready
NOX := PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/nox

.DEFAULT_GOAL := help
.PHONY: help demo quick test live nightly lint types docs ci benchmark conformance kills list compare profile explain doctor clean toolchain

help: ## List the shortcuts. ARGS="..." passes flags on.
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "make %-12s %s\n", $$1, $$2}' Makefile

demo: toolchain $(READY) ## Plant a regression in the sample, then find and explain it.
	@PYTHONPATH=tools $(BIN)/python -m dev.demo

quick: $(READY) ## Run the tests that need only Python.
	@$(NOX) -s quick -- $(ARGS)

test: toolchain $(READY) ## Run those, and the main tests with real tools.
	@$(NOX) -s tests -- $(ARGS)

live: toolchain $(READY) ## Run the other tests with real tools that CI runs.
	@$(NOX) -s live -- $(ARGS)

nightly: toolchain $(READY) ## Run the tests that CI leaves out.
	@$(NOX) -s nightly -- $(ARGS)

lint: $(READY) ## Run ruff, actionlint and zizmor.
	@$(NOX) -s lint

types: $(READY) ## Run mypy.
	@$(NOX) -s types

docs: $(READY) ## Build both manuals into site/.
	@$(NOX) -s docs

ci: toolchain $(READY) ## Run test and live, if the tools changed since the merge base.
	@$(NOX) -s ci -- $(ARGS)

benchmark: toolchain $(READY) ## Measure benchwhy itself, within 45 minutes. ARGS=--help lists the longer parts.
	@$(NOX) -s benchmark -- $(ARGS)

conformance: toolchain $(READY) ## Put benchwhy beside plain JMH, within 45 minutes. ARGS=--help lists the longer parts.
	@$(NOX) -s conformance -- $(ARGS)

kills: toolchain $(READY) ## Kill runs at random moments, and resume each.
	@$(NOX) -s kills -- $(ARGS)

list: toolchain $(READY) ## List the sample's benchmarks.
	@$(BIN)/invoke list $(ARGS)

compare: toolchain $(READY) ## Compare your edits of the sample with main.
	@$(BIN)/invoke compare $(ARGS)

profile: toolchain $(READY) ## Profile the default benchmark: make profile MODE=cpu (or wall, lock, alloc, gc, all).
	@$(BIN)/invoke profile --mode $(MODE) $(ARGS)

explain: toolchain $(READY) ## Name the methods behind your edits' effect on the default benchmark.
	@$(BIN)/invoke explain $(ARGS)

doctor: toolchain $(READY) ## Check this machine.
	@$(BIN)/invoke doctor $(ARGS)

clean: ## Remove the environments and the built manuals. Runs in .benchwhy/ stay.
	rm -rf .venv .nox site

toolchain:
	@command -v git >/dev/null || \
		{ echo "git is missing: install it with 'apt install git' or 'brew install git'." >&2; exit 2; }
	@"$${JAVA_HOME:+$$JAVA_HOME/bin/}javac" -version >/dev/null 2>&1 || \
		{ echo "A JDK is missing: install one with 'apt install default-jdk' or 'brew install openjdk', or set JAVA_HOME." >&2; exit 2; }
	@command -v mvn >/dev/null || \
		{ echo "Maven is missing: install it with 'apt install maven' or 'brew install maven'." >&2; exit 2; }

$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || \
		{ echo "Python 3.11 or later is missing: install it from python.org, or name it as in 'make PYTHON=python3.12'." >&2; exit 2; }
	@$(PYTHON) -m venv .venv >/dev/null || \
		{ echo "Python's venv module is missing: install it with 'apt install python3-venv'." >&2; exit 2; }
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable . nox uv
	@touch $@
