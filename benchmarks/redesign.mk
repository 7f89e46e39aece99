# Included by the Makefile. A run that was ended goes on; `ARGS="--fresh all"` starts anew.
.PHONY: bench-redesign

bench-redesign: .venv/.has-demo browser
	$(BIN)/python -m benchmarks.redesign $(ARGS)
