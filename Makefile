PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint install pins

demo: install
	$(BIN)/nightscribe models fetch base
	@if [ "$$(uname)" = Linux ] && command -v c++ >/dev/null; then \
		$(BIN)/nightscribe tune --build --model base || echo "Going on with the installed engine."; fi
	$(BIN)/nightscribe run stages/sample/meeting.opus --model base -o demo-output

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info[:2] <= (3, 13) else "nightscribe needs Python 3.11 to 3.13. Try: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# Rewrites constraints.txt after a change of dependencies. Needs uv.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate pyproject.toml -o constraints.txt
