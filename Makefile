PORT ?= 8787
STATE ?= .wrangler/state

export PATH := $(CURDIR)/.tools/env/bin:$(PATH):$(CURDIR)/.tools/ollama/bin
# The paths below assume the default.
export CARGO_TARGET_DIR := $(CURDIR)/target

# Through `env`, because make 3.81 and 4.3 look a plain command up on the PATH that they were started with.
CARGO := env cargo
NPM_CI := env npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error
HF_DOWNLOAD := HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_UPDATE_CHECK=1 .tools/python/bin/hf download --quiet
XTASK := target/release/xtask
WASM := target/wasm32-unknown-unknown/release/lazaretto_worker.wasm

.PHONY: build demo dev lint test test-all bench setup toolchain compile
.NOTPARALLEL:

build: setup compile build/entry.js

demo: build
	@$(XTASK) demo $(PORT)

dev: build
	@$(XTASK) dev $(PORT) "$(STATE)" -- $(ARGS)

lint: setup
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets --test interop -- -D warnings
	$(CARGO) clippy --locked --target wasm32-unknown-unknown -- -D warnings

test: lint build
	$(CARGO) test --locked --workspace --exclude lazaretto-worker --exclude xtask

test-all: test .tools/python/installed tests/interop/node_modules/.package-lock.json .tools/ollama/installed
	$(CARGO) test --locked --workspace --exclude lazaretto-worker --exclude xtask --test interop

bench: build .tools/python/installed
	$(CARGO) run --locked --release --bin bench -p harness -- $(ONLY)

setup: toolchain node_modules/.package-lock.json

toolchain:
	@scripts/toolchain.sh

node_modules/.package-lock.json: package-lock.json
	$(NPM_CI)

tests/interop/node_modules/.package-lock.json: tests/interop/package-lock.json
	$(NPM_CI) --prefix tests/interop

.tools/python/installed: tests/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

.tools/ollama/installed: | .tools/python/installed
	command -v ollama || scripts/conda.sh $(@D) 'ollama=*=cpu*' || { echo "Install Ollama or micromamba." >&2; exit 1; }
	$(HF_DOWNLOAD) HuggingFaceTB/SmolLM2-135M-Instruct --include '*.json' --include model.safetensors --local-dir $(@D)/model
	touch $@

compile:
	$(CARGO) build --locked --release -p lazaretto -p xtask
	$(CARGO) build --locked --release --target wasm32-unknown-unknown

$(WASM): compile ;

build/entry.js: $(WASM) src/entry.js
	$(XTASK) bundle
