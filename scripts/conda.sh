#!/bin/sh
# conda.sh PREFIX PACKAGE...: installs from conda-forge with the first installer found. Fails if there is none.
set -eu

prefix=$PWD/$1
shift
for installer in micromamba mamba conda; do
    if command -v "$installer" >/dev/null; then
        echo "Installing $* into $prefix"
        exec "$installer" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
    fi
done
exit 1
