# What the notebooks need, and no more. The Makefile adds the tools of each of its commands.
name: w2s
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip>=25.1
  # Notebooks
  - ipywidgets>=8
  - jinja2
  - jupyterlab>=4
  - papermill>=2.6
  # Text and vectors
  - gensim>=4.4
  - nltk>=3.9,<3.10 # 3.10 refuses the hard-linked data files that conda installs
  - spacy>=3.8,<3.9
  - spacy-model-en_core_web_sm
  # Numbers, tables and figures
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2
  - pandas>=2.2
  - pyarrow # PyPI's loads the system's C++ library, which may be too old for the others
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn-base>=0.13
  # Files and processes
  - cryptography
  - filelock
  - joblib>=1.5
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
  # transformers: - onnxruntime=*=*cpu*
  # transformers: - pytorch-cpu
  # transformers: - sentence-transformers>=5
  - pip:
      - --editable . # with the rest of pyproject.toml
      # transformers: - optimum-onnx
