PYTHON ?= python3
PORT ?= 4310
EVAL ?= ../shared/eval
VENV := .venv
BIN := $(VENV)/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# Some shells leave the tilde of IMPORT=~/notes alone; memvault expands it.
ifdef IMPORT
TOUR := "$$IMPORT"
else
TOUR := examples/notes --workspace examples --ask "when are deploys frozen?"
endif

.PHONY: run install up test pressure test-stack stack-images lint secrets format reference fixtures bench bench-stack train train-verifier pins

run: $(VENV)/.installed
	@$(BIN)/memvault tour $(TOUR) --port $(PORT)

install: $(VENV)/.installed

up:
	@deploy/bootstrap $(if $(RESTORE),--restore "$$RESTORE" "$$KEY") >/dev/null
	@"$$HOME/.local/bin/memvault-stack" up

# Tests start hundreds of processes, and PYTHONDONTWRITEBYTECODE would have each compile the source again.
# Every core has a worker already, and NumPy's idle threads would spin against them.
test: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q src services
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

pressure: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q src services
	PRESSURE=full $(BIN)/pytest tests/pressure --capture tee-sys --durations 12

test-stack: stack-images
	$(BIN)/python -m compileall -q src services
	tests/stack/sandbox $(BIN)/pytest tests/stack --exitfirst --durations 12

stack-images: $(VENV)/.installed-dev
	$(BIN)/python -m tests.stack.downloads
	tests/stack/sandbox $(BIN)/python -m tests.stack.images

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# A made-up secret in a test holds the word "canary". Long hexadecimal strings here are checksums.
secrets: $(VENV)/.installed-dev
	git ls-files -z | xargs -0 $(BIN)/detect-secrets-hook --no-verify --exclude-secrets canary \
		$(addprefix --disable-plugin ,HexHighEntropyString KeywordDetector IPPublicDetector)

format: $(VENV)/.installed-dev
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

reference: $(VENV)/.installed-dev
	$(BIN)/python -m tools.surface $(if $(BREAKING),--breaking)

# Linux only: the namespace gives it a neutral host name.
fixtures: $(VENV)/.installed-dev
	unshare --map-root-user --uts sh -c \
		'hostname fixture && $(BIN)/python -m tests.formats.making $(if $(UNRELEASED),--unreleased)'

# EVAL has the scorer and its conversations, which are kept outside this repository.
bench: $(VENV)/.installed-dev
	$(BIN)/python -m bench.importing
	$(BIN)/python -m bench.admission
	$(BIN)/python -m bench.admission --exchanges
	$(BIN)/python -m bench.server_memory --first-use
	$(BIN)/python -m bench.review_load
	$(BIN)/python -m bench.hooks
	$(if $(AGAINST),$(BIN)/python -m bench.commands $(AGAINST))
	$(BIN)/python -m bench.paths
	$(BIN)/python -m bench.stories
	$(BIN)/python -m bench.languages
	$(BIN)/python -m bench.secrets
	$(BIN)/python -m bench.documents
	$(BIN)/python -m bench.backups
	$(BIN)/python -m bench.graph recall
	$(BIN)/python -m bench.graph speed --graphd
	$(BIN)/python -m bench.conversations fresh
	$(BIN)/python -m bench.conversations fresh --provider
	$(BIN)/python -m bench.outcomes
	large=$$(mktemp -d) && trap 'rm -rf "$$large"' EXIT \
		&& $(BIN)/python -m bench.varied_vault "$$large" && $(BIN)/python -m bench.scale "$$large" \
		&& $(BIN)/python -m bench.pages "$$large" && $(BIN)/python -m bench.web "$$large"
	huge=$$(mktemp -d) && trap 'rm -rf "$$huge"' EXIT \
		&& $(BIN)/python -m bench.varied_vault "$$huge" --memories 1000000 && $(BIN)/python -m bench.scale "$$huge"
	$(EVAL)/score.py --memvault $(BIN)/memvault --effort fast,deep
	$(EVAL)/agents.py --memvault $(BIN)/memvault
	$(EVAL)/agents.py --memvault $(BIN)/memvault --data $(EVAL)/agents-real
	$(BIN)/python -m bench.peers $(EVAL)/locomo --plot docs/images/peers.svg

bench-stack: stack-images
	tests/stack/sandbox $(BIN)/python -m bench.stack

# PyTorch is large and nothing else needs it, so it has an environment of its own.
train: .venv-train/.installed
	.venv-train/bin/python -m training $(PARTS)

train-verifier: .venv-train/.installed
	.venv-train/bin/python -m training.dialogue

.venv-train/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-train
	.venv-train/bin/python -m pip install --quiet --constraint constraints.txt --editable . torch==2.13.0
	@touch $@

pins: $(VENV)/.installed-dev
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "memvault needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing memvault into $(VENV). The first time takes a minute."
	@$(PIP_INSTALL) --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing memvault and its test tools into $(VENV)."
	@$(PIP_INSTALL) --editable '.[dev,mount,stack]'
	@touch $@ $(VENV)/.installed
