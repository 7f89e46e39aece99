# Included by the Makefile. All but `fuzz-templates` rewrite their table in docs/team.md.
.PHONY: faults faults-browsers bench-store fuzz-templates

faults: .venv/.has-dev browser
	@PYTHON=$(BIN)/python sh scripts/setup-tests-postgres.sh
	$(BIN)/python -m benchmarks.store.faults

faults-browsers: .venv/.has-demo browser
	$(BIN)/python -m benchmarks.store.browsers $(ARGS)

bench-store: .venv/.has-demo
	$(BIN)/python -m benchmarks.store.growth $(ARGS)

fuzz-templates: .venv/.has-dev
	FUZZ_EXAMPLES=10000 $(BIN)/pytest -q tests/model/test_template_fuzz.py
