PORT ?= 8787
STATE ?= .wrangler/state

export PATH := $(CURDIR)/.tools/env/bin:$(PATH):$(CURDIR)/.tools/ollama/bin
# The paths below assume the default.
export CARGO_TARGET_DIR := $(CURDIR)/target

# Through `env`, because make 3.81 and 4.3 look a plain command up on the PATH that they were started with.
CARGO := env cargo
NPM_CI := env npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error
HF_DOWNLOAD := HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_UPDATE_CHECK=1 .tools/python/bin/hf download --quiet
# The others are Wasm, or are tested end to end.
TESTED := --workspace --exclude lazaretto-worker --exclude probe --exclude xtask
XTASK := target/release/xtask
WASM := target/wasm32-unknown-unknown/release/lazaretto_worker.wasm

.PHONY: build demo dev lint test test-all bench train setup toolchain compile
.NOTPARALLEL:

build: setup compile build/entry.js

demo: build
	@$(XTASK) demo $(PORT)

dev: build
	@$(XTASK) dev $(PORT) "$(STATE)" -- $(strip $(ARGS))

lint: setup
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets --test interop -- -D warnings
	$(CARGO) clippy --locked --target wasm32-unknown-unknown -- -D warnings

test: lint build
	$(CARGO) test --locked $(TESTED)

test-all: test .tools/python/installed tests/interop/node_modules/.package-lock.json .tools/ollama/installed
	$(CARGO) test --locked $(TESTED) --test interop

bench: build .tools/python/installed
	$(CARGO) build --locked --release --target wasm32-unknown-unknown -p lazaretto-worker -p probe
	$(XTASK) bundle $(dir $(WASM))probe.wasm tests/bench/probe/entry.js target/probe
	$(CARGO) run --locked --release --bin bench -p harness -- $(ONLY)

train: setup .tools/meanings/meanings.f32
	@test -n "$(DATA)" || { echo "Name the folders of public rows: make train DATA=folder" >&2; exit 1; }
	$(CARGO) run --locked --release -p lazaretto-lab -- --meanings .tools/meanings --out crates/filter/model corpus $(DATA)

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

.tools/meanings/meanings.f32: crates/lab/distil.py crates/lab/requirements.txt $(wildcard corpus/*/*.jsonl)
	python3 -m venv .tools/lab
	.tools/lab/bin/pip install --quiet --disable-pip-version-check --requirement crates/lab/requirements.txt
	HF_HUB_DISABLE_TELEMETRY=1 .tools/lab/bin/python $< corpus $(@D)

compile:
	$(CARGO) build --locked --release -p lazaretto -p xtask
	$(CARGO) build --locked --release --target wasm32-unknown-unknown

$(WASM): compile ;

build/entry.js: $(WASM) src/entry.js
	$(XTASK) bundle $^ $(@D)
