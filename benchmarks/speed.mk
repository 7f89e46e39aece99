# Included by the Makefile. For some ratios only: `make bench-speed ARGS="retrieval listing"`.
.PHONY: bench-speed

bench-speed: .venv/.has-dev browser
	$(BIN)/python -m benchmarks.speed $(ARGS)
