CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))) $(MAMBA_EXE) $(CONDA_EXE))

# PyTorch slows the start of every process, so it has an environment of its own. `make lab TRANSFORMERS=yes` uses it.
WITH_TORCH := .conda-transformers
ENV := $(if $(TRANSFORMERS),$(WITH_TORCH),.conda)
READY := $(ENV)/ready
# A command runs in the environment of its first prerequisite.
IN_ENV = PATH="$(CURDIR)/$(<D)/bin:$$PATH" PYTHONNOUSERSITE=1
FETCH_NLTK = $(IN_ENV) python tools/fetch_nltk.py "$(CONDA)"
QUARTO = "$(CONDA)" run --prefix "$(CURDIR)/.conda-book" quarto

.PHONY: run lab book test test-quick test-simulations test-transformers lint test-browser test-book test-wheel test-hosted
.PHONY: bench bench-index notebooks corpus figures tracks german languages vectors encoder detector

run: $(READY)
	$(IN_ENV) w2s run $(ARGS)

lab: $(READY)
	$(IN_ENV) jupyter lab notebooks

# The web book, in runs/book. With REPOSITORY=https://github.com/OWNER/NAME, each notebook gets a Colab button.
book: $(READY) .conda-book/ready
	$(IN_ENV) QUARTO='$(QUARTO)' python tools/book.py $(if $(REPOSITORY),"$(REPOSITORY)")

test: $(ENV)/with-test
	$(IN_ENV) pytest -n 2 --dist loadfile $(ARGS)

# Without the notebook runs and the other slow tests.
test-quick: $(ENV)/with-test
	$(IN_ENV) pytest -n 2 --dist loadfile -m "not (slow or book or browser or hosted or wheel or simulation or transformers)" $(ARGS)

test-simulations: $(ENV)/with-test
	$(IN_ENV) pytest -m simulation $(ARGS)

test-transformers: $(WITH_TORCH)/with-test
	$(IN_ENV) pytest -m transformers $(ARGS)

lint: $(ENV)/with-lint
	$(IN_ENV) ruff check .
	$(IN_ENV) ruff format --check .
	$(IN_ENV) lint-imports --no-cache
	$(IN_ENV) mypy

# Needs chromium and chromedriver on the PATH, and for the slides REVEAL_JS, a folder with reveal.js 4.
test-browser: $(ENV)/with-test
	$(IN_ENV) pytest -m browser $(ARGS)

# Needs chromium and chromedriver on the PATH.
test-book: $(ENV)/with-test book
	$(IN_ENV) pytest -m book $(ARGS)

test-wheel: $(ENV)/with-test
	$(IN_ENV) pytest -m wheel $(ARGS)

# Installs all the libraries again, with pip.
test-hosted: $(ENV)/with-test
	$(IN_ENV) pytest -m hosted $(ARGS)

# With ARGS, only the parts of speed.py that it names.
bench: $(ENV)/with-bench $(READY)
	$(IN_ENV) python tests/speed/speed.py $(ARGS)
	$(if $(ARGS),,$(MAKE) bench-index)

bench-index: $(WITH_TORCH)/ready
	$(IN_ENV) python tests/speed/index.py $(ARGS)

# The notebooks are committed with the outputs of the classroom preset.
notebooks: $(WITH_TORCH)/ready
	$(IN_ENV) python tools/refresh_notebooks.py $(ARGS)

# The study's text, from three repositories on GitHub. It needs git, and does nothing if the text is there.
corpus: $(READY)
	$(IN_ENV) python tools/build_corpus.py

# The published study. Here and below, CORPUS is a name, a file or a folder, in place of the study's text.
figures: $(READY) $(if $(CORPUS),,corpus)
	$(IN_ENV) python tools/study.py runs/thesis $(if $(CORPUS),-p corpus "$(CORPUS)") $(ARGS)
	$(IN_ENV) python tools/publish.py runs/thesis

# The published scores of the shipped vectors. The teacher reads sentences of the text.
tracks: $(WITH_TORCH)/ready $(if $(CORPUS),,corpus)
	$(IN_ENV) w2s run better_vectors -p corpus "$(or $(CORPUS),wikipedia-100m)" --out runs/tracks $(ARGS)
	$(IN_ENV) python tools/publish.py runs/tracks

# The published German tables. CORPUS is a folder of German text.
german: $(WITH_TORCH)/with-german $(WITH_TORCH)/ready
	$(IN_ENV) python tools/german.py "$(CORPUS)" $(ARGS)

languages: $(WITH_TORCH)/ready
	$(FETCH_NLTK) mte_teip5
	$(IN_ENV) python tools/languages.py

# The vectors, the encoder and the detector that come with the workbook. ARGS=--replace keeps the new
# vectors, whatever they score.
vectors: $(READY) $(if $(CORPUS),,corpus)
	$(IN_ENV) python tools/ship_vectors.py $(if $(CORPUS),--corpus "$(CORPUS)") $(ARGS)

encoder: $(WITH_TORCH)/ready $(if $(CORPUS),,corpus)
	$(FETCH_NLTK) masc_tagged product_reviews_1 product_reviews_2
	$(IN_ENV) python tools/train_encoder.py "$(or $(CORPUS),wikipedia-100m)"

detector: $(WITH_TORCH)/ready
	$(FETCH_NLTK) masc_tagged
	$(IN_ENV) python tools/train_paraphrase.py

# Setting up. Each step leaves an empty file in the environment, so a command adds only what it lacks.
both = .conda/$1 $(WITH_TORCH)/$1

$(call both,installed): %/installed: environment.yml pyproject.toml
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda first: see README.md." >&2; exit 1; }
	sed '$(if $(filter $(WITH_TORCH),$*),s/. transformers: //)' environment.yml > $*.yml
	if cmp -s $*.yml $*/environment.yml; then PYTHONNOUSERSITE=1 $*/bin/python -m pip install --quiet --editable .; \
	else rm -rf $* && PYTHONNOUSERSITE=1 "$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/$*" --file $*.yml; fi
	mv $*.yml $*/environment.yml
	touch $@

# With the link, the data is found under any HOME.
$(call both,ready): %/ready: %/installed tools/fetch_nltk.py
	$(FETCH_NLTK)
	ln -sfn "$$HOME/nltk_data" $*/nltk_data
	touch $@

$(call both,with-german): %/with-german: %/installed
	"$(CONDA)" install --yes --quiet --prefix "$(CURDIR)/$*" --override-channels --channel conda-forge spacy-model-de_core_news_sm
	touch $@

$(call both,with-test): %/with-test: %/ready %/with-german
	$(IN_ENV) python -m pip install --quiet --group test
	$(FETCH_NLTK) --all
	touch $@

$(ENV)/with-lint $(ENV)/with-bench: $(ENV)/with-%: $(ENV)/installed
	$(IN_ENV) python -m pip install --quiet --group $*
	touch $@

.conda-book/ready: book/environment.yml
	rm -rf $(@D) && "$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/$(@D)" --file $<
	touch $@
