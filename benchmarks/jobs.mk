# `make bench-jobs` measures replay jobs on one and two workers, and rewrites the table in
# docs/jobs.md. `make starter-pack` validates the starter skills, as the tests do, with reports.
.PHONY: bench-jobs starter-pack

bench-jobs: .venv/.has-demo browser
	$(BIN)/python -m benchmarks.jobs.throughput $(ARGS)

starter-pack: .venv/.has-demo browser
	@for job in replay/*.yaml; do name=$$(basename $$job .yaml); \
	  $(BIN)/evoskill replay run $$job --library .cache/starter-pack \
	    --html build/$$name.html --junit build/$$name.xml $(ARGS) || exit 1; done
