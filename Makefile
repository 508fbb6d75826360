CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))) $(MAMBA_EXE) $(CONDA_EXE))
ENV := $(CURDIR)/.conda
READY := .conda/ready
IN_ENV := PATH="$(ENV)/bin:$$PATH" PYTHONNOUSERSITE=1

.PHONY: run lab test test-quick lint test-browser test-wheel bench notebooks figures tracks german languages vectors encoder detector

run: $(READY)
	$(IN_ENV) w2s run $(ARGS)

lab: $(READY)
	$(IN_ENV) jupyter lab notebooks

test: $(READY)
	$(IN_ENV) pytest -n 2 --dist loadfile $(ARGS)

# Without the notebook runs and the other slow tests.
test-quick: $(READY)
	$(IN_ENV) pytest -n 2 --dist loadfile -m "not slow and not browser and not wheel" $(ARGS)

lint: $(READY)
	$(IN_ENV) ruff check .
	$(IN_ENV) ruff format --check .
	$(IN_ENV) lint-imports --no-cache
	$(IN_ENV) mypy

# Needs chromium and chromedriver on the PATH, and for the slides REVEAL_JS, a folder with reveal.js 4.
test-browser: $(READY)
	$(IN_ENV) pytest -m browser $(ARGS)

test-wheel: $(READY)
	$(IN_ENV) pytest -m wheel $(ARGS)

bench: $(READY)
	$(IN_ENV) python tests/speed/speed.py $(ARGS)

# The notebooks are committed with the outputs of the classroom preset.
notebooks: $(READY)
	$(IN_ENV) python tools/refresh_notebooks.py $(ARGS)

# The published study. CORPUS is a name, a file or a folder; without it, Wikicorpus is downloaded.
figures: $(READY)
	$(IN_ENV) w2s run --preset thesis $(if $(CORPUS),-p corpus "$(CORPUS)") --out runs/thesis $(ARGS)
	$(IN_ENV) python tools/publish.py runs/thesis

# The published scores of the shipped vectors. The teacher reads sentences of CORPUS.
tracks: $(READY)
	$(IN_ENV) w2s run better_vectors $(if $(CORPUS),-p corpus "$(CORPUS)") --out runs/tracks $(ARGS)
	$(IN_ENV) python tools/publish.py runs/tracks

# The published German tables. CORPUS is a folder of German text.
german: $(READY)
	$(IN_ENV) python tools/german.py "$(CORPUS)" $(ARGS)

languages: $(READY)
	$(IN_ENV) python tools/languages.py

# The vectors, the encoder and the detector that come with the workbook. CORPUS is a folder of Wikipedia text.
vectors: $(READY)
	$(IN_ENV) python tools/ship_vectors.py "$(CORPUS)"

# Needs the extra `transformers`.
encoder: $(READY)
	$(IN_ENV) python tools/train_encoder.py "$(CORPUS)"

detector: $(READY)
	$(IN_ENV) python tools/train_paraphrase.py

$(READY): environment.yml pyproject.toml
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda first: see README.md." >&2; exit 1; }
	cmp -s environment.yml .conda/environment.yml || { rm -rf .conda && "$(CONDA)" env create --yes --quiet --prefix "$(ENV)" --file environment.yml && cp environment.yml .conda/; }
	$(IN_ENV) python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
