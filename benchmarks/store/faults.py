"""Runs the tests that cause a fault, with 100 kills, and tabulates what they found."""

import os
import sys

import pytest

from benchmarks.manual import ROOT, publish, table

_TESTS = (
    "tests/store/test_faults.py",
    "tests/store/outbox/test_outage.py",
    "tests/cli/test_upkeep.py",
)


class Findings:
    def __init__(self) -> None:
        self.rows: dict[str, dict[str, str]] = {}

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        items[:] = [item for item in items if "found" in item.fixturenames]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            for _, (fault, outcome) in report.user_properties:
                back_end = "SQLite" if "[sqlite]" in report.nodeid else "PostgreSQL"
                self.rows.setdefault(fault, {})[back_end] = outcome


def _cell(outcomes: dict[str, str]) -> str:
    if len(set(outcomes.values())) > 1:
        return " ".join(f"{back_end}: {outcome}." for back_end, outcome in outcomes.items())
    return next(iter(outcomes.values())) + " (both back ends)" * (len(outcomes) > 1)


def main() -> int:
    os.environ.setdefault("FAULT_KILLS", "100")
    findings = Findings()
    options = ["-q", "-rs", *(str(ROOT / test) for test in _TESTS)]
    status = pytest.main([*options, "--long"], [findings]) or pytest.main(options, [findings])
    if status == 0:
        rows = ([fault, _cell(outcomes)] for fault, outcomes in findings.rows.items())
        publish("team.md", "faults", table(["Fault", "What came of it"], rows))
    return status


if __name__ == "__main__":
    sys.exit(main())
