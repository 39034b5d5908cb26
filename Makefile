# Each job installs the system packages that it lacks, and says so first.

TARGET := $(or $(CARGO_TARGET_DIR),target)
RELEASE := $(TARGET)/release
VENV := .venv/bin
# Tests of other programs' real files are ignored unless this variable names their folder.
REAL_FILES := $(if $(ORRERY_SNAPSHOTS),--include-ignored)

.PHONY: demo gallery build install test lint validate bench bench-card

## Simulates a built-in scene, and leaves a film and a picture in demo/.
demo: build
	@scripts/system-packages draw
	"$(RELEASE)/orrery" run collision --out demo/run --force
	"$(RELEASE)/orrery-export" demo/run --out demo/collision.png
	"$(RELEASE)/orrery-export" demo/run --out demo/collision.mp4 --size 1280x720 --duration 8

## Draws docs/gallery.md's pictures and the README's again. The runs are kept in demo/gallery.
gallery: build
	@scripts/system-packages draw
	scripts/gallery "$(RELEASE)" demo/gallery

build:
	@scripts/system-packages build
	cargo build --locked --release -p orrery-sim -p orrery-viz -p orrery-export

## Puts orrery, orrery-view and orrery-export on the PATH.
install:
	@scripts/system-packages build draw window
	cargo install --locked --target-dir "$(TARGET)" --path orrery-sim
	cargo install --locked --target-dir "$(TARGET)" --path orrery-viz
	cargo install --locked --target-dir "$(TARGET)" --path orrery-export

## Runs the lints and the tests.
test: lint
	@scripts/system-packages draw window display
	cargo test --locked --workspace -- $(REAL_FILES)
	ORRERY_BIN="$(TARGET)/debug/orrery" $(VENV)/pytest -q tests/python

lint: .venv/tests
	@scripts/system-packages build lint
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --test validate -- -D warnings
	cargo clippy --locked -p orrery-sim -p orrery-viz --no-default-features -- -D warnings
	cargo clippy --locked -p orrery-export -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --lib --no-deps
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy

## Runs the physics that takes too long for `make test`.
validate:
	@scripts/system-packages build
	cargo test --locked --release -p orrery-sim --test validate -- --nocapture --test-threads 1 $(REAL_FILES)

## Times gravity, orbits, models, files and pictures beside their peers. Two peers need a native build to be at their best.
bench: build .venv/peers
	$(VENV)/python benches/peers.py "$(RELEASE)/orrery" --counts 1000000 100000 --chart docs/time-against-error.svg
	CFLAGS="-O3 -march=native" $(VENV)/pip install --quiet --force-reinstall --no-deps --no-binary rebound -c benches/requirements.txt rebound
	$(VENV)/python benches/orbits.py "$(RELEASE)/orrery"
	cargo build --locked --release -p orrery-benches --example files --example pictures
	$(VENV)/python benches/files.py "$(RELEASE)/examples/files"
	@scripts/system-packages draw
	$(VENV)/python benches/pictures.py "$(RELEASE)/examples/pictures"
	cargo run --locked --release -p orrery-benches --example commits
	cargo bench --locked -p orrery-benches --bench gravity --bench orbits --bench models
	RUSTFLAGS="-C target-cpu=native" cargo bench --locked -p orrery-benches --bench direct --target-dir "$(TARGET)/native"

## Times frames of 10 and 100 million bodies, of fields and of the viewer on a graphics card. It takes 20 GB of memory.
bench-card:
	@scripts/system-packages build draw
	cargo run --locked --release -p orrery-benches --example card -- 10000000 100000000 black-hole=30000000 astral-crown=100000000
	cargo run --locked --release -p orrery-benches --example viewer -- plummer count=5e7 time.end=0

.venv/tests: tests/python/requirements.txt
.venv/peers: benches/requirements.txt
.venv/tests .venv/peers:
	@scripts/system-packages python
	python3 -m venv .venv
	$(VENV)/pip install --quiet --disable-pip-version-check -r $^
	@touch $@
