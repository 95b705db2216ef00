#!/bin/sh
# Makes sure of Rust with the wasm32 target, and of Node. Whatever has to be installed goes in .tools/env, which the
# Makefile puts first on PATH.
set -eu

has_rust() {
    [ "$(rustc --version 2>/dev/null | cut -d. -f2)" -ge 95 ] 2>/dev/null &&
        [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ] &&
        cargo clippy --version >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1
}

has_node() {
    node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 100 + +b < 2219 ? 1 : 0)' 2>/dev/null
}

if has_rust && has_node; then
    exit 0
fi

if "$(dirname "$0")/conda.sh" .tools/env rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0 'nodejs>=22.19'; then
    exit 0
fi

if has_node && command -v rustup >/dev/null; then
    rustup target add wasm32-unknown-unknown && rustup component add clippy rustfmt && has_rust && exit 0
fi

echo "Install micromamba, or else Node 22.19+ and Rust 1.95+ with clippy, rustfmt and wasm32-unknown-unknown." >&2
exit 1
