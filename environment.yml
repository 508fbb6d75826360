name: w2s
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - hatchling
  - editables
  # Notebooks
  - ipywidgets>=8
  - jinja2
  - jupyterlab>=4
  - nbconvert
  - papermill>=2.6
  # Text and vectors
  - gensim>=4.4
  - nltk>=3.9,<3.10 # 3.10 refuses the hard-linked data files that conda installs
  - nltk_data
  - spacy>=3.8,<3.9
  - spacy-model-de_core_news_sm
  - spacy-model-en_core_web_sm
  # Numbers, tables and figures
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2
  - pandas>=2.2
  - pyarrow
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn-base>=0.13
  # Files and processes
  - cryptography
  - distributed
  - filelock
  - joblib>=1.4
  - lazy-loader>=0.4
  - lxml
  - openpyxl
  - platformdirs
  - pooch
  - psutil
  - pydantic>=2
  - pypdf>=6
  - pyyaml
  - requests
  - smart_open>=7.1
  - threadpoolctl
  - tqdm
  - webencodings
  # Transformers. These lines count only in .conda-transformers: see the Makefile.
  # transformers: - onnx
  # transformers: - pytorch-cpu
  # transformers: - sentence-transformers>=5
  # The speed benchmark's rival
  - huggingface_hub
  - onnxruntime=*=*cpu*
  - tokenizers
  # Checks
  - mypy
  - pytest
  - pytest-xdist
  - ruff
  - selenium
  - pip:
      - conllu
      - import-linter>=2.18
      - python-calamine
      - selectolax>=1
      # transformers: - optimum-onnx
