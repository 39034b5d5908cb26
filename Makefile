# Each job installs the system packages that it lacks, and says so first.

TARGET := $(or $(CARGO_TARGET_DIR),target)
RELEASE := $(TARGET)/release
VENV := .venv/bin
PREFIX := $(or $(CARGO_INSTALL_ROOT),$(CARGO_HOME),$(HOME)/.cargo)
# Cargo's profile for dist and try-installs.
PROFILE := release
# One build makes all three. Apart, each would compile orrery-sim again, with its own features.
PROGRAMS := -p orrery-sim -p orrery-viz -p orrery-export
# HDF5 needs a later CMake than some systems have, so the venv has one.
WITH_CMAKE = PATH="$(CURDIR)/$(VENV):$$PATH"
# Builds the wheel in a profile, alone in a folder.
wheel_in = rm -f "$(2)"/*.whl && $(WITH_CMAKE) maturin build --profile $(1) --out "$(2)"
INSTALL_WHEEL := $(VENV)/pip install --quiet --disable-pip-version-check --force-reinstall --no-deps
# Tests of other programs' real files are ignored unless this variable names their folder.
REAL_FILES := $(if $(ORRERY_SNAPSHOTS),--include-ignored)
# Tests and lints take every crate with MPI, so that orrery-sim is optimised only once for them.
WITH_MPI := --features orrery-sim/mpi
SYSTEMS := aarch64-apple-darwin x86_64-pc-windows-msvc
RUSTUP := rustup

.DELETE_ON_ERROR:
.PHONY: dist archive wheel try-installs check-systems
.PHONY: demo gallery build install test lint validate bench bench-card bench-card-gravity bench-ranks

## Simulates a built-in scene, and leaves a film and a picture in demo/.
demo: build
	@scripts/system-packages draw
	"$(RELEASE)/orrery" run collision --out demo/run --force
	"$(RELEASE)/orrery-export" demo/run --out demo/collision.png
	"$(RELEASE)/orrery-export" demo/run --out demo/collision.mp4 --size 1280x720 --duration 8

## Draws the pictures of the gallery, the tutorials and the README again. The runs are kept in demo/.
gallery: build
	@scripts/system-packages draw
	scripts/gallery "$(RELEASE)" demo/gallery
	scripts/tutorials "$(RELEASE)" demo/tutorials

build:
	@scripts/system-packages build
	cargo build --locked --release $(PROGRAMS)

## Puts orrery, orrery-view and orrery-export in PREFIX/bin, which by default is Cargo's.
install: build
	@scripts/system-packages draw window
	install -d "$(PREFIX)/bin"
	install "$(RELEASE)/orrery" "$(RELEASE)/orrery-export" "$(RELEASE)/orrery-view" "$(PREFIX)/bin"

## Leaves an archive of the programs, and the Python package's wheel, in dist/. Both hold HDF5.
dist: archive wheel

archive: .venv/wheel LICENSE-THIRD-PARTY
	@scripts/system-packages build
	$(WITH_CMAKE) cargo build --locked --profile $(PROFILE) $(PROGRAMS) --features orrery-sim/static-hdf5
	scripts/archive "$(TARGET)/$(PROFILE:dev=debug)" dist

wheel: .venv/wheel LICENSE-THIRD-PARTY
	@scripts/system-packages build
	$(call wheel_in,$(PROFILE),dist) --strip

LICENSE-THIRD-PARTY: Cargo.lock scripts/notices | .venv/wheel
	$(VENV)/python scripts/notices >$@

## Installs Orrery in each way that a user can, and runs it. WAYS chooses among them.
try-installs: dist
	@scripts/system-packages draw git
	PROFILE=$(PROFILE) scripts/try-installs $(WAYS)

## Type-checks the workspace for macOS and Windows, from Linux.
check-systems:
	@scripts/system-packages build lint
	$(RUSTUP) target add $(SYSTEMS)
	scripts/check-systems $(SYSTEMS)

## Runs the lints and the tests. Python's run on a wheel of the dev profile.
test: lint .venv/wheel
	@scripts/system-packages draw card window display git
	cargo test --locked --workspace $(WITH_MPI) -- $(REAL_FILES)
	$(call wheel_in,dev,$(TARGET)/wheels) --compression-method stored
	$(INSTALL_WHEEL) "$(TARGET)"/wheels/*.whl
	ORRERY_BIN="$(TARGET)/debug/orrery" $(VENV)/pytest -q tests/python

lint: .venv/tests
	@scripts/system-packages build lint mpi
	cargo fmt --all --check
	cargo clippy --locked --workspace $(WITH_MPI) --all-targets --test validate -- -D warnings
	cargo clippy --locked -p orrery-sim --bins --test ranks -- -D warnings
	cargo clippy --locked -p orrery-sim -p orrery-viz --no-default-features -- -D warnings
	cargo clippy --locked -p orrery-export -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace $(WITH_MPI) --lib --no-deps
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy

## Runs the physics that takes too long for `make test`.
validate:
	@scripts/system-packages build
	cargo test --locked --release -p orrery-sim --test validate -- --nocapture --test-threads 1 $(REAL_FILES)

## Times every feature beside its peers, and draws docs/performance.md's charts. Two peers need a native build to be at their best.
bench: build wheel .venv/peers
	@scripts/system-packages draw
	CFLAGS="-O3 -march=native" $(VENV)/pip install --quiet --force-reinstall --no-deps --no-binary rebound -c benches/requirements.txt rebound
	$(INSTALL_WHEEL) dist/*.whl
	cargo build --locked --release -p orrery-benches --example tasks
	rm -f "$(TARGET)/bench.jsonl"
	$(VENV)/python benches/suite.py "$(RELEASE)" "$(TARGET)/bench.jsonl"
	$(VENV)/python benches/report.py "$(TARGET)/bench.jsonl" --charts docs
	$(VENV)/python benches/peers.py "$(RELEASE)/orrery" --counts 1000000 100000 --chart docs/time-against-error.svg
	RUSTFLAGS="-C target-cpu=native" cargo run --locked --release -p orrery-benches --example direct --target-dir "$(TARGET)/native"

## Times frames of 10 and 100 million bodies, of fields and of the viewer on a graphics card. It takes 20 GB of memory.
bench-card:
	@scripts/system-packages build draw
	cargo run --locked --release -p orrery-benches --example card -- 10000000 100000000 black-hole=30000000 astral-crown=100000000
	cargo run --locked --release -p orrery-benches --example viewer -- plummer count=5e7 time.end=0

## Times gravity beside jzfmm, which needs an NVIDIA card and CUDA 13.
bench-card-gravity: build .venv/peers
	$(VENV)/pip install --quiet --disable-pip-version-check "jzfmm[cuda13]==1.0.1" "jztree[cuda13]==1.2.0" "jax[cuda13]"
	XLA_PYTHON_CLIENT_PREALLOCATE=false $(VENV)/python benches/card_gravity.py "$(RELEASE)/orrery"

## Times MPI ranks beside threads, on all the cores. It takes 5 GB of memory.
bench-ranks:
	@scripts/system-packages build mpi python
	cargo build --locked --release -p orrery-sim --features mpi
	python3 benches/ranks.py "$(RELEASE)/orrery"

.venv/tests: tests/python/requirements.txt
.venv/peers: benches/requirements.txt
.venv/wheel: orrery-python/requirements.txt
.venv/tests .venv/peers .venv/wheel:
	@scripts/system-packages python
	python3 -m venv .venv
	$(VENV)/pip install --quiet --disable-pip-version-check -r $^
	@touch $@
