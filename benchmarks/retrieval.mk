# Included by the Makefile. While tuning, see only that split: `make bench-retrieval ARGS=--tuning`.
.PHONY: bench-retrieval bench-retrieval-skills

bench-retrieval: .venv/.has-demo
	$(BIN)/python -m benchmarks.retrieval $(ARGS)

bench-retrieval-skills: .venv/.has-demo browser
	$(BIN)/python -m benchmarks.retrieval.export $(ARGS)
