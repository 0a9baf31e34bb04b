# shellcheck shell=sh
# Source from the checkout's root: puts the tools that scripts/setup installs first on PATH.
export PATH="$PWD/.tools/bin:$PWD/.tools/conda/bin:$PWD/.tools/node/bin:$PATH:$PWD/.tools/lint/bin"
export TRUNK_SKIP_VERSION_CHECK=true
# Trunk stops at any value but true or false.
if [ -n "${NO_COLOR:-}" ]; then export NO_COLOR=true; else unset NO_COLOR; fi

# Announces a stage of a script.
step() { printf '\n==> %s\n' "$*" >&2; }
