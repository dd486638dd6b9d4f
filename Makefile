PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# A new folder each time, so that `make run` has nothing to delete or replace.
RUN := runs/sample-$(shell n=1; while [ -e runs/sample-$$n ]; do n=$$((n + 1)); done; echo $$n)
STEPS := 30
OLDEST := .venv-oldest
HOSTS := .venv-hosts
HOST_TESTS := tests/integrations/hosts
PIP_INSTALL := -m pip install --quiet --no-deps --no-compile --no-build-isolation
HOSTS_INSTALL := $(HOSTS)/bin/python $(PIP_INSTALL)
# pytest would load the plugins of the newer versions underneath.
LAYER_PYTEST := -m pytest --disable-plugin-autoload
NO_NETWORK := unshare --map-root-user --net
SITE := -c 'import sysconfig; print(sysconfig.get_path("purelib"))'

# Makes $(1) an environment that sees the packages of $(2) behind its own, so that torch is installed once.
define layer
$(BIN)/python -m venv --clear --without-pip $(1)
echo "import site; site.addsitedir('$$($(2)/bin/python $(SITE))')" > "$$($(1)/bin/python $(SITE))/below.pth"
endef

.PHONY: setup run test test-oldest test-hosts lint pins

setup: $(VENV)/.downloaded

$(VENV)/.installed: pyproject.toml .constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: try make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint .constraints.txt --editable '.[dev]'
	touch $@

$(VENV)/.downloaded: $(VENV)/.installed tta_edit/download.py
	$(BIN)/tta-edit download
	touch $@

# Train from scratch on the bundled sample. The run ends with what it learned, on paragraphs that it held out.
run: setup
	mkdir -p $(dir $(RUN:/=))
	mkdir $(RUN)
	$(BIN)/accelerate launch recipes/train.py --output-dir $(RUN) --init-from scratch --max-steps $(STEPS)

# The summary says why each skipped test was skipped, such as for want of a browser.
test: setup
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -rfEs --numprocesses 2 --dist loadfile

$(OLDEST)/.installed: tests/oldest-versions.txt | $(VENV)/.downloaded
	$(call layer,$(OLDEST),$(VENV))
	$(OLDEST)/bin/python $(PIP_INSTALL) --requirement $<
	ln -s "$(abspath $(VENV))/nltk_data" $(OLDEST)/nltk_data
	touch $@

# Left out: the report's scripts and the rules of English, which rest on no library that is older here but
# for a patch of spaCy; the recipes, which are not installed; and a server that transformers 4 lacks.
test-oldest: $(OLDEST)/.installed
	$(OLDEST)/bin/python $(LAYER_PYTEST) -rfEs --ignore tests/report/test_report_in_browser.py \
		$(addprefix --ignore tests/,kinds attacks test_guard.py benchmark studies training/test_method.py) \
		--deselect tests/models/test_endpoint.py::test_transformers_serve_needs_no_key

# The toolkits go over the oldest versions, because TextAttack needs transformers 4.
# CheckList's setup.py runs pip and registers a notebook extension: the variables keep both in here.
$(HOSTS)/.installed: $(HOST_TESTS)/requirements.txt $(HOST_TESTS)/corpora.py $(OLDEST)/.installed
	$(call layer,$(HOSTS),$(OLDEST))
	$(HOSTS_INSTALL) 'setuptools>=77'
	$(HOSTS_INSTALL) --requirement $(HOST_TESTS)/requirements.txt
	PIP_NO_DEPS=1 JUPYTER_DATA_DIR="$(CURDIR)/$(HOSTS)/jupyter" JUPYTER_CONFIG_DIR="$(CURDIR)/$(HOSTS)/jupyter" \
		$(HOSTS_INSTALL) checklist==0.0.11
	$(HOSTS)/bin/python $(HOST_TESTS)/corpora.py
	touch $@

# Ray's test skips itself unless it is cut off from the network, so it gets a second run that is.
test-hosts: $(HOSTS)/.installed
	$(HOSTS)/bin/python $(LAYER_PYTEST) $(HOST_TESTS)
	if $(NO_NETWORK) true; then $(NO_NETWORK) $(HOSTS)/bin/python $(LAYER_PYTEST) $(HOST_TESTS)/test_ray.py; fi

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# Pin what is installed now. A build tag such as +cpu would tie the pins to one kind of machine.
pins:
	$(BIN)/python -m pip freeze --exclude-editable --exclude en_core_web_sm > $(VENV)/frozen.txt
	{ echo '# The versions that `make setup` installs. `make pins` writes this file.'; \
		sed 's/+.*//' $(VENV)/frozen.txt; } > .constraints.txt
