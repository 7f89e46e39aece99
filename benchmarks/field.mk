# Included by the Makefile. For one application or job: `make bench-field ARGS=directus-create`.
.PHONY: bench-field

bench-field: .venv/.has-demo browser
	$(BIN)/python -m benchmarks.field $(ARGS)
