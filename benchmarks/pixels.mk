# Included by the Makefile. Each rewrites its table in docs/pixels.md. A run that was cut short
# goes on where it was; `ARGS=--afresh` starts again.
.PHONY: bench-pixels-browser bench-pixels-desktop

bench-pixels-browser: .venv/.has-dev browser
	$(BIN)/python -m benchmarks.pixels browser $(ARGS)

bench-pixels-desktop: .venv/.has-dev
	@PYTHON=$(BIN)/python sh scripts/setup-tests-desktop.sh
	$(BIN)/python -m benchmarks.pixels desktop $(ARGS)
