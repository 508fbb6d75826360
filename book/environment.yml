# Quarto has an environment of its own, since only whoever builds the web book needs it.
name: w2s-book
channels:
  - conda-forge
  - nodefaults
dependencies:
  - quarto=1.9
