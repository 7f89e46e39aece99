# Included by the Makefile. Options go in ARGS, as in `make bench ARGS="--agent claude"`.
.PHONY: bench bench-quick bench-verify bench-blame bench-ablation

bench: .venv/.has-demo browser
	$(BIN)/python -m benchmarks.run $(ARGS)

bench-quick: .venv/.has-demo browser
	$(BIN)/python -m benchmarks.run --quick $(ARGS)

bench-verify: .venv/.has-demo browser
	$(BIN)/python -m benchmarks.verify $(ARGS)

bench-blame: .venv/.has-demo browser
	$(BIN)/python -m benchmarks.blame $(ARGS)

bench-ablation: .venv/.has-demo browser
	$(BIN)/python -m benchmarks.ablation $(ARGS)
