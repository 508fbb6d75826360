CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))) $(MAMBA_EXE) $(CONDA_EXE))

# PyTorch slows the start of every process, so it has an environment of its own. `make lab TRANSFORMERS=yes` uses it.
WITH_TORCH := .conda-transformers
ENV := $(if $(TRANSFORMERS),$(WITH_TORCH),.conda)
READY := $(ENV)/ready
IN_ENV = PATH="$(CURDIR)/$(<D)/bin:$$PATH" PYTHONNOUSERSITE=1

.PHONY: run lab test test-quick test-simulations test-transformers lint test-browser test-wheel bench bench-index
.PHONY: notebooks figures tracks german languages vectors encoder detector

run: $(READY)
	$(IN_ENV) w2s run $(ARGS)

lab: $(READY)
	$(IN_ENV) jupyter lab notebooks

test: $(READY)
	$(IN_ENV) pytest -n 2 --dist loadfile $(ARGS)

# Without the notebook runs and the other slow tests.
test-quick: $(READY)
	$(IN_ENV) pytest -n 2 --dist loadfile -m "not (slow or book or browser or wheel or simulation or transformers)" $(ARGS)

test-simulations: $(READY)
	$(IN_ENV) pytest -m simulation $(ARGS)

test-transformers: $(WITH_TORCH)/ready
	$(IN_ENV) pytest -m transformers $(ARGS)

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

# With ARGS, only the parts of speed.py that it names.
bench: $(READY)
	$(IN_ENV) python tests/speed/speed.py $(ARGS)
	$(if $(ARGS),,$(MAKE) bench-index)

bench-index: $(WITH_TORCH)/ready
	$(IN_ENV) python tests/speed/index.py $(ARGS)

# The notebooks are committed with the outputs of the classroom preset.
notebooks: $(WITH_TORCH)/ready
	$(IN_ENV) python tools/refresh_notebooks.py $(ARGS)

# The published study. CORPUS is a name, a file or a folder; without it, Wikicorpus is downloaded.
figures: $(READY)
	$(IN_ENV) w2s run --preset thesis $(if $(CORPUS),-p corpus "$(CORPUS)") --out runs/thesis $(ARGS)
	$(IN_ENV) python tools/publish.py runs/thesis

# The published scores of the shipped vectors. The teacher reads sentences of CORPUS.
tracks: $(WITH_TORCH)/ready
	$(IN_ENV) w2s run better_vectors $(if $(CORPUS),-p corpus "$(CORPUS)") --out runs/tracks $(ARGS)
	$(IN_ENV) python tools/publish.py runs/tracks

# The published German tables. CORPUS is a folder of German text.
german: $(WITH_TORCH)/ready
	$(IN_ENV) python tools/german.py "$(CORPUS)" $(ARGS)

languages: $(WITH_TORCH)/ready
	$(IN_ENV) python tools/languages.py

# The vectors, the encoder and the detector that come with the workbook. CORPUS is a folder of Wikipedia text.
vectors: $(READY)
	$(IN_ENV) python tools/ship_vectors.py "$(CORPUS)"

encoder: $(WITH_TORCH)/ready
	$(IN_ENV) python tools/train_encoder.py "$(CORPUS)"

detector: $(READY)
	$(IN_ENV) python tools/train_paraphrase.py

.conda/ready $(WITH_TORCH)/ready: %/ready: environment.yml pyproject.toml
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda first: see README.md." >&2; exit 1; }
	sed '$(if $(filter $(WITH_TORCH),$*),s/. transformers: //)' environment.yml > $*.yml
	cmp -s $*.yml $*/environment.yml || { rm -rf $* && "$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/$*" --file $*.yml; }
	mv $*.yml $*/environment.yml
	PATH="$(CURDIR)/$*/bin:$$PATH" PYTHONNOUSERSITE=1 python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
