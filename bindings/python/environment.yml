# What the Python module needs besides the program's own environment. tests/run adds it to .env/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nanobind
  - pip
  - scikit-build-core
  - uproot
  - patchelf
