# shellcheck shell=sh
# Source from the checkout's root: puts the tools that scripts/setup installs first on PATH.
export PATH="$PWD/.tools/bin:$PWD/.tools/conda/bin:$PATH" TRUNK_SKIP_VERSION_CHECK=true
