# Each target does its own set-up, in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run annotate test lint api pictures bench bundle clean

run: .venv/has-app
	@$(BIN)/punt-gui $(STUDY)

OUT ?= domains.tsv
annotate: $(if $(FASTA),.venv/has-esm)
	$(if $(FASTA),,$(error name the proteins, as in: make annotate FASTA=proteins.fa))
	$(BIN)/punt annotate "$(FASTA)" -o "$(OUT)" $(if $(PACK),--with "$(PACK)")

# A process for each core, up to four. Each takes whole files, which share their fixtures.
test: .venv/has-test
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(TESTS)

lint: .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

api: .venv/has-app
	$(BIN)/python packaging/api_reference.py

pictures: .venv/has-app
	xvfb-run --auto-servernum --server-args="-screen 0 1920x1080x24" $(BIN)/python packaging/pictures.py

bench: .venv/has-test .venv-peers/ready
	$(BIN)/python -m benchmarks $(NAMES)

bundle:
	PYTHON=$(PYTHON) sh packaging/build-linux.sh

clean:
	rm -rf .venv .venv-peers build dist

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Punt needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/has-app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ .venv/has-app

# The peers get an environment of their own: Orange is under the GPL.
.venv-peers/ready: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	@touch $@
