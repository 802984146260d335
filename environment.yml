name: lucerna
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx_linux-64=14
  - cmake
  - ninja
  - ccache
  - pkg-config
  # GPU. CUDA 12.9 runs on older drivers than 13 does.
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cuobjdump
  # Window
  - imgui=1.92.3
  - implot=0.17
  - glfw
  - glm
  - epoxy
  - libgl-devel
  - libegl-devel
  - libopengl-devel
  - font-ttf-ubuntu
  # Files
  - libxml2-devel
  - muparser
  - zlib
  - libboost-headers
  - tomlplusplus
  - nlohmann_json
  - highfive
  - libpng
  # Running
  - eigen
  - tbb-devel
  - cli11
  - fmt
  - indicators
  - openmpi
  # Tests and linters
  - gtest
  - rapidcheck
  - python
  - numpy
  - h5py
  - pytest
  - clang-tools=22
  - clang-22  # clang-tidy needs its built-in headers
  - shellcheck
  - ruff
  - mypy
