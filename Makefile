# Each target sets up its own virtual environment, with nothing but Python 3.11+ and make.
PYTHON ?= python3
DEMO := .venv-demo
DEV ?= .venv
LOWEST := .venv-lowest
DATASETS := .venv-datasets
PHOENIX_VENV ?= .venv-phoenix
MLFLOW_VENV ?= .venv-mlflow
PEOPLE_MODEL ?= $(DEV)/people-model
USERS_EXTRAS := import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
	print(*(f'--extra={name}' for name in project['optional-dependencies'] if name != 'dev'))

.PHONY: demo test lint bench campaign
.PHONY: interop interop-lowest interop-people interop-datasets interop-tracing interop-nginx

demo: $(DEMO)/installed
	$(DEMO)/bin/sayso demo $(ARGS)

# Compiled first, or under PYTHONDONTWRITEBYTECODE each process that a test starts would do it again.
test: $(DEV)/installed
	$(DEV)/bin/python -m compileall -q src campaign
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
interop: interop-lowest interop-people interop-datasets interop-tracing interop-nginx

# The reference of commands is written from details that only the newest Typer has.
interop-lowest: $(LOWEST)/installed
	$(LOWEST)/bin/python -m pytest -n auto --maxprocesses 4 --dist loadfile \
		--ignore tests/release/test_command_reference.py $(ARGS)

# Downloads 438 MB from Hugging Face, once.
interop-people: $(DEV)/installed
	SAYSO_PEOPLE_MODEL=$(PEOPLE_MODEL) $(DEV)/bin/sayso people fetch
	PEOPLE_MODEL=$(PEOPLE_MODEL) $(DEV)/bin/python -m pytest tests/redaction/people/real_model.py $(ARGS)

# Installs PyTorch and TRL, and downloads three tokenizers from Hugging Face.
interop-datasets: $(DATASETS)/installed
	$(DATASETS)/bin/python -m pytest --noconftest -o timeout=900 \
		$(addprefix tests/interop/datasets/,training.py loading.py evaluation.py) $(ARGS)

$(DATASETS)/installed: pyproject.toml tests/interop/datasets/requirements.txt
	$(PYTHON) -m venv $(DATASETS)
	$(DATASETS)/bin/pip install --quiet --disable-pip-version-check -e . \
		-r tests/interop/datasets/requirements.txt
	touch $@

# Linux only: both servers run in a network namespace that has nothing but loopback.
interop-tracing: $(DEV)/installed $(PHOENIX_VENV)/installed $(MLFLOW_VENV)/installed
	PHOENIX_VENV=$(PHOENIX_VENV) MLFLOW_VENV=$(MLFLOW_VENV) unshare --net --map-root-user \
		$(DEV)/bin/python -m tests.support.loopback -m pytest tests/forward/real_tools.py $(ARGS)

# Phoenix does not start with a newer OpenTelemetry.
$(PHOENIX_VENV)/installed:
	$(PYTHON) -m venv --clear $(PHOENIX_VENV)
	$(PHOENIX_VENV)/bin/pip install --quiet --disable-pip-version-check \
		arize-phoenix==20.26.1 opentelemetry-sdk==1.45.2
	touch $@

$(MLFLOW_VENV)/installed:
	$(PYTHON) -m venv --clear $(MLFLOW_VENV)
	$(MLFLOW_VENV)/bin/pip install --quiet --disable-pip-version-check mlflow==3.18.2
	touch $@

# Needs nginx and openssl on the PATH.
interop-nginx: $(DEV)/installed
	REQUIRE_ALL_TESTS=1 $(DEV)/bin/python -m pytest tests/pages/behind_nginx.py $(ARGS)

$(DEMO)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(DEMO)
	$(DEMO)/bin/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[otel]'
	touch $@

$(DEV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@

# Sayso's own dependencies at their lower bounds, and the newest test tools that go with those.
# The OTLP exporters among the tools ask for one exact opentelemetry-proto, which is overridden.
# So is the cap on openai of the langchain-openai that goes with the lowest langchain-core.
# The newest pyarrow needs NumPy 2, and does not declare it.
$(LOWEST)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet --disable-pip-version-check -c constraints.txt uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --no-deps \
		--only-binary :all: --no-header --no-annotate -o $(LOWEST)/lowest.txt pyproject.toml \
		$$($(PYTHON) -c "$(USERS_EXTRAS)")
	grep '^opentelemetry-proto=' $(LOWEST)/lowest.txt > $(LOWEST)/overrides.txt
	echo 'openai>=3' >> $(LOWEST)/overrides.txt
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) -c $(LOWEST)/lowest.txt \
		--override $(LOWEST)/overrides.txt -e '.[dev]' 'pyarrow<23'
	touch $@
