#!/usr/bin/env bash
# Usage: install-llama.sh
# Installs the pinned llama.cpp from PyPI for `test.sh llama`: its source in
# build/tools/llama/source, and its libraries in build/tools/llama/lib. Needs `deps.sh ci`.
# This build is for tests: do not time it.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$PWD/build/tools/llama
pin=.ci/llama-requirements.txt

! cmp -s $pin "$folder/installed.txt" || exit 0
rm -rf "$folder"
python3 -m pip download --quiet --no-deps --require-hashes -r $pin -d "$folder/package"
tar -xf "$folder"/package/*.tar.gz -C "$folder/package" --strip-components=1
ln -s package/vendor/llama.cpp "$folder/source"

# Only ggml's CPU code is optimised, since ARCH_FLAGS reaches nothing else. The package's own
# install step wants libraries that the tests do not, so it is given a component that is empty.
CMAKE_ARGS='-DLLAVA_BUILD=OFF -DLLAMA_OPENSSL=OFF -DGGML_CCACHE=OFF -DGGML_NATIVE=ON
    -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG -DARCH_FLAGS=-O2 -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON' \
    SKBUILD_CMAKE_DEFINE="CMAKE_LIBRARY_OUTPUT_DIRECTORY_RELEASE=$folder/lib" \
    SKBUILD_CMAKE_TARGETS=llama SKBUILD_INSTALL_COMPONENTS=none \
    python3 -m pip install --no-deps --no-cache-dir --target "$folder/python" "$folder/package"
cp $pin "$folder/installed.txt"
