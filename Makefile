PORT ?= 8787
STATE ?= .wrangler/state

export PATH := $(CURDIR)/.tools/env/bin:$(PATH)
# The paths below assume the default.
export CARGO_TARGET_DIR := $(CURDIR)/target

# Through `env`, because make 3.81 and 4.3 look a plain command up on the PATH that they were started with.
CARGO := env cargo
NPM_CI := env npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error
XTASK := target/release/xtask
WASM := target/wasm32-unknown-unknown/release/lazaretto_worker.wasm

.PHONY: build demo dev lint test test-all bench setup toolchain compile
.NOTPARALLEL:

build: setup compile build/entry.js

demo: build
	@$(XTASK) demo $(PORT)

dev: build
	@$(XTASK) dev $(PORT) "$(STATE)" -- $(ARGS)

setup: toolchain node_modules/.package-lock.json

toolchain:
	@scripts/toolchain.sh

node_modules/.package-lock.json: package-lock.json
	$(NPM_CI)

compile:
	$(CARGO) build --locked --release -p lazaretto -p xtask
	$(CARGO) build --locked --release --target wasm32-unknown-unknown

$(WASM): compile ;

build/entry.js: $(WASM) src/entry.js
	$(XTASK) bundle
