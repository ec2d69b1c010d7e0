# Each target sets up its own virtual environment, with nothing but Python 3.11+ and make.
PYTHON ?= python3
DEMO := .venv-demo
DEV ?= .venv
LOWEST := .venv-lowest
USERS_EXTRAS := import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
	print(*(f'--extra={name}' for name in project['optional-dependencies'] if name != 'dev'))

.PHONY: demo test lint bench campaign interop interop-lowest

demo: $(DEMO)/installed
	$(DEMO)/bin/sayso demo $(ARGS)

test: $(DEV)/installed
	$(DEV)/bin/python -m pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(DEV)/installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports --no-cache

bench: $(DEV)/installed
	$(DEV)/bin/python -m benchmarks $(ARGS)

campaign: $(DEV)/installed
	$(DEV)/bin/python -m campaign $(ARGS)

# Suites that need other programs or other versions. Each has a target of its own.
interop: interop-lowest

# The reference of commands is written from details that only the newest Typer has.
interop-lowest: $(LOWEST)/installed
	$(LOWEST)/bin/python -m pytest -n auto --maxprocesses 4 --dist loadfile \
		--ignore tests/release/test_command_reference.py $(ARGS)

$(DEMO)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(DEMO)
	$(DEMO)/bin/pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	touch $@

$(DEV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@

# Sayso's own dependencies at their lower bounds, and the newest test tools that go with those.
# The OTLP exporters among the tools ask for one exact opentelemetry-proto, which is overridden.
$(LOWEST)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet --disable-pip-version-check -c constraints.txt uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --no-deps \
		--only-binary :all: --no-header --no-annotate -o $(LOWEST)/lowest.txt pyproject.toml \
		$$($(PYTHON) -c "$(USERS_EXTRAS)")
	grep '^opentelemetry-proto=' $(LOWEST)/lowest.txt > $(LOWEST)/overrides.txt
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) -c $(LOWEST)/lowest.txt \
		--override $(LOWEST)/overrides.txt -e '.[dev]'
	touch $@
