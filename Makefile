# Each target sets up what it needs, so that any of them works in a fresh clone.
BIN := .venv/bin
# Without cached bytecode, each process that a test or a job starts compiles every package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo check fuzz test test-long soak lint docs browser

# Options go in ARGS, as in `make demo ARGS=--headed`.
demo: .venv/.has-demo browser
	$(BIN)/evoskill demo $(ARGS)

# Lint, types and the tests that are not marked `heavy`. It needs no browser and no server.
check: lint
	$(BIN)/pytest -n 2 --light $(ARGS)

test: .venv/.has-dev browser
	@for setup in desktop postgres; do PYTHON=$(BIN)/python sh scripts/setup-tests-$$setup.sh || exit 1; done
	@$(MAKE) --no-print-directory lint
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

# The campaigns that `test` leaves out, and the tests that need an environment of their own.
test-long: .venv/.has-dev browser
	@for setup in scripts/setup-tests-*.sh; do PYTHON=$(BIN)/python sh $$setup || exit 1; done
	$(BIN)/pytest -n 2 --dist worksteal --long $(ARGS)

# 500 rows through a workflow, with log-ins that expire, three kills and a browser crash.
soak: .venv/.has-dev browser
	SOAK_ROWS=500 $(BIN)/pytest --long -s tests/workflows/test_soak.py $(ARGS)

# The request decoders and people's decisions, on far more inputs than the suite gives them.
fuzz: .venv/.has-dev
	FUZZ_EXAMPLES=50000 $(BIN)/pytest -n 2 tests/model/requests/test_fuzz.py \
		tests/decisions/test_any_order.py $(ARGS)

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: | $(BIN)/evoskill
	$(BIN)/python scripts/generate_docs.py
	$(BIN)/evoskill skills schema > docs/skill.schema.json

browser: | $(BIN)/evoskill
	@$(BIN)/python scripts/ensure_browser.py

.venv/.has-%: pyproject.toml
	@bash scripts/setup-venv.sh $*
	@touch $@

$(BIN)/evoskill:
	@bash scripts/setup-venv.sh demo

# Two installs into one environment must not overlap.
.NOTPARALLEL:

-include benchmarks/*.mk
