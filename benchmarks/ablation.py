"""What each part of learning is worth, on 15 fixed templates. It resumes as the benchmark does.

python -m benchmarks.ablation
"""

import argparse
import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from playwright.sync_api import sync_playwright

from benchmarks import backstage
from benchmarks.apps.install import CACHE
from benchmarks.attempt import Attempt
from benchmarks.browser import launch
from benchmarks.inputs import Inputs, environment
from benchmarks.journal import Journal
from benchmarks.lesson import NOTHING, Cost
from benchmarks.plan import FINAL_SEEDS, ROUND_SEEDS, Plan
from benchmarks.report import figures
from benchmarks.report import page as report
from benchmarks.shelf import approve
from benchmarks.stage import Stage
from benchmarks.tasks import Template
from evoskill import Library
from evoskill.agents import LocalAgent
from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.decision import GateDecision
from evoskill.learning.gate.gate import Gate, Ruling
from evoskill.learning.gate.rules import check_rules
from evoskill.learning.proposers.repair.proposer import RepairProposer
from evoskill.model.evidence import Evidence

APPLICATION = "oscar4"
TEMPLATES = (
    "add-product", "add-partner", "add-category", "add-order-note", "upc-taken", "change-price",
    "change-stock", "hide-product", "advance-order", "reject-review", "search-products",
    "search-orders", "advanced-search", "open-order", "open-range-products",
)  # fmt: skip
ROUNDS = 2
_WHOLE = "everything"


@contextmanager
def _without_gate() -> Iterator[None]:
    """Whatever a proposer offers is admitted with no replay of its own."""

    def evaluate(gate: Gate, batch: Sequence[Candidate], **_: object) -> list[Ruling]:
        evidence = Evidence(basis="sandbox", other_values=True)
        return [Ruling(candidate, decision(candidate), evidence) for candidate in batch]

    def decision(candidate: Candidate) -> GateDecision:
        if broken_rule := check_rules(candidate):
            return GateDecision("reject", "rule", broken_rule)
        return GateDecision("admit", "proved", "")

    with patch.object(Gate, "evaluate", evaluate):
        yield


_IN_SANDBOX: dict[str, Callable[[], AbstractContextManager[Any]]] = {
    _WHOLE: nullcontext,
    "no repair search": partial(patch.object, RepairProposer, "propose", return_value=[]),
    "no gate": _without_gate,
}


class Ablation:
    """Every variant learns once from the same rounds, in a copy of the library that holds them."""

    def __init__(self, stage: Stage, journal: Journal, templates: list[Template], finals: int):
        self._stage, self._journal, self._templates = stage, journal, templates
        self._seeds = FINAL_SEEDS[:finals]

    def measure(self) -> dict[str, Any]:
        rounds = [self._attempts("round", self._stage.practice, [s]) for s in ROUND_SEEDS[:ROUNDS]]
        alone = self._attempts("agent alone", self._stage.baseline, self._seeds)
        results = {"agent alone": _row(alone, NOTHING)}
        for name, change in _IN_SANDBOX.items():
            learn = partial(self._stage.learn, name, self._templates, rounds[-1])
            with change():
                results[name] = self._variant(name, "", learn)
        results["no sandbox"] = self._variant("no sandbox", "", self._learn_from_recordings)
        results["atomic skills alone"] = self._variant("atomics", _WHOLE, self._drop_composites)
        return results

    def _variant(self, name: str, source: str, learn: Callable[[], Cost]) -> dict[str, Any]:
        self._stage.use_library(self._copy(name, source))
        cost = self._journal.once(f"{name} learning", learn)
        return _row(self._attempts(name, self._stage.final, self._seeds), cost)

    def _copy(self, name: str, source: str) -> Path:
        home = self._journal.folder
        self._stage.close_libraries()
        if not self._journal.get(f"{name} copied"):
            shutil.rmtree(home / name, ignore_errors=True)
            shutil.copytree(home / source / "library", home / name / "library")
            self._journal.put(f"{name} copied", True)
        return home / name

    def _learn_from_recordings(self) -> Cost:
        learned = self._stage.library.learn(approve=approve)
        return NOTHING | {"seconds": learned.seconds, "replays": learned.replays}

    def _drop_composites(self) -> Cost:
        _retire_composites(self._stage.library)
        cost: Cost = self._journal.get(f"{_WHOLE} learning")
        return cost

    def _attempts(
        self, name: str, attempt: Callable[[Template, int], Attempt], seeds: Sequence[int]
    ) -> list[Attempt]:
        return [
            self._journal.attempt(f"{t.id} seed {seed} {name}", partial(attempt, t, seed))
            for t in self._templates
            for seed in seeds
        ]


def _retire_composites(library: Library) -> None:
    skills = library._store.skills
    for stored in skills.select(kind="composite", states=["active"]):
        skills.retire(stored.id, "left out of the ablation")


def _row(attempts: Sequence[Attempt], cost: Cost) -> dict[str, Any]:
    return figures.summary(attempts) | {"replays": cost["replays"], "runs": cost["agent_calls"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--finals", type=int, choices=(1, 2, 3), default=len(FINAL_SEEDS))
    finals, plan = parser.parse_args().finals, Plan()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("benchmarks").setLevel(logging.INFO)
    templates = [t for t in plan.templates(APPLICATION) if t.id.partition(".")[2] in TEMPLATES]
    backstage.text_model()
    with sync_playwright() as playwright:
        browser = launch(playwright)
        inputs = Inputs(plan, environment(plan, browser.version))
        journal = Journal(CACHE / "runs" / "ablation" / inputs.evoskill(APPLICATION).name)
        settings = {**plan.learning, "recordings": True}
        with closing(Stage(APPLICATION, browser, LocalAgent(), journal, settings)) as stage:
            variants = Ablation(stage, journal, templates, finals).measure()
    results = {"templates": [t.id for t in templates], "finals": finals, "variants": variants}
    report.save(results, report.ABLATION)
    report.generate()


if __name__ == "__main__":
    main()
