#!/usr/bin/env bash
# The build step of recipe.yaml.
set -euo pipefail

# The flags are those that Lucerna is tested with.
unset CXXFLAGS CFLAGS
# The libraries are other packages, so none is copied.
cmake -S . -B build -GNinja -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX" -DLUCERNA_TESTS=OFF \
    -DLUCERNA_CONDA_PREFIX=OFF
cmake --build build --parallel "$CPU_COUNT"
cmake --install build --strip

"$PYTHON" -m pip install . --no-deps --no-build-isolation --config-settings cmake.define.LUCERNA_INSTALLED=ON
mkdir "$SP_DIR/lucerna/bin"
ln -s --relative "$PREFIX/bin/lucerna" "$SP_DIR/lucerna/bin/"
