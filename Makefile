PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist worksteal

.PHONY: demo test test-slow test-release lint install pins schemas

demo: install
	$(BIN)/nightscribe models fetch base
	@if [ "$$(uname)" = Linux ] && command -v c++ >/dev/null; then \
		$(BIN)/nightscribe tune --build --model base || echo "Going on with the installed engine."; fi
	$(BIN)/nightscribe run stages/sample/meeting.opus --model base -o demo-output
	@echo; cat demo-output/meeting-*/summary.md; echo
	@$(BIN)/nightscribe speakers meeting -o demo-output
	@echo; echo 'To listen and edit in the browser: $(BIN)/nightscribe open -o demo-output'

test: install
	$(PYTEST) -m "not slow and not release"

test-slow: install
	$(PYTEST) -m "slow and not release"

test-release: install
	$(PYTEST) -m release

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

install: .venv/installed

# Compiled here, since where Python may not write bytecode, each process would compile all it imports. pip would do it
# on one core. Like pip, we pass over a dependency's file that does not compile.
.venv/installed: pyproject.toml constraints.txt
	@[ -n "$(PYTHON)" ] || { echo "nightscribe needs Python 3.11 to 3.13. Install one, or name it: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv
	@echo "Installing the dependencies; this takes a few minutes"
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt --editable '.[dev,speak]'
	$(BIN)/python -W ignore -m compileall -qq -j0 -x '/tests?/' .venv/lib || true
	$(BIN)/python -m compileall -q cli flows schemas stages
	touch $@

# Rewrites constraints.txt after a change of dependencies.
pins:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --extra cuda --extra speak --no-header --no-annotate pyproject.toml -o constraints.txt

# Rewrites the JSON Schemas after a change in schemas/.
schemas: install
	$(BIN)/python docs/schemas/write.py
