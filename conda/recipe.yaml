# A conda package of the program, the library and the Python module:
#     rattler-build build --recipe conda --channel conda-forge
package:
  name: lucerna
  version: 0.2.0

source:
  path: ..

build:
  number: 0
  script:
    file: build.sh
    env:
      CUDAARCHS: ${{ env.get("CUDAARCHS", default="70-real;75-real;80-real;86-real;89-real;90-real;100-real;120") }}

requirements:
  build:
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.34.*
    - cuda-nvcc 12.9.*
    - cmake
    - ninja
    - pkg-config
  host:
    - cuda-version 12.9.*
    - cuda-cudart-dev
    - cuda-cudart-static
    - imgui 1.92.3.*
    - implot 0.17.*
    - glfw
    - glm
    - epoxy
    - libgl-devel
    - libegl-devel
    - libopengl-devel
    - font-ttf-ubuntu
    - libxml2-devel
    - muparser
    - zlib
    - libboost-headers
    - tomlplusplus
    - nlohmann_json
    - highfive
    - hdf5
    - libpng
    - eigen
    - tbb-devel
    - cli11
    - fmt
    - indicators
    - openmpi
    - python
    - pip
    - nanobind
    - scikit-build-core
  run:
    - python
    - numpy
  ignore_run_exports:
    # The CUDA runtime is linked in, and MPI must be the machine's own.
    from_package: [cuda-cudart-dev, cuda-nvcc, openmpi]

tests:
  - script:
      - lucerna run example:crystal --out results
      - python -c "import lucerna; assert len(lucerna.Simulation('example:tank').run(count=1000).hits['time']) > 0"

about:
  summary: Optical photon transport for detector physicists
