"""The exported skills and their first screens, as one library on one origin."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

from benchmarks.retrieval.queries import LABELS, values_for
from evoskill.model import template
from evoskill.model.action import Action
from evoskill.model.evidence import Evidence
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill
from evoskill.model.trajectory import Run, Step, StoredTask
from evoskill.store.store import Store

EXPORT = Path(__file__).with_name("skills.json.gz")
ORIGIN = "http://office.test"
EVIDENCE = Evidence(basis="sandbox", other_values=True)
_PAST_SEEDS = (9, 10, 11)


@dataclass(frozen=True, eq=False)
class Item:
    template: str
    language: str
    skill: Skill
    screen: Screen


def items() -> list[Item]:
    export, found = json.loads(gzip.decompress(EXPORT.read_bytes())), []
    screens = {start: Screen.model_validate(data) for start, data in export["screens"].items()}
    for id_, entry in export["skills"].items():
        skill, screen = Skill.model_validate(entry["skill"]), screens[entry["start"]]
        found.append(Item(id_, "en", skill, screen))
        if chinese := LABELS[id_].get("zh"):
            found.append(Item(id_, "zh", skill.but(task=chinese["wording"]), screen))
    return found


def past_run(store: Store, text: str, screen: Screen) -> str:
    step = Step(index=0, source="agent", action=Action(kind="wait"), screen=screen)
    run = Run(task=StoredTask(text=text), origin=ORIGIN, status="success", steps=[step])
    store.runs.save(run)
    return run.id


def stock(store: Store, corpus: list[Item]) -> dict[Item, str]:
    """Each skill gets a source run and two uses, all in its own wording. Returns the ids."""
    ids = {}
    for item in corpus:
        texts = (template.show(item.skill.task, values_for(item.template, n)) for n in _PAST_SEEDS)
        source, *uses = (past_run(store, text, item.screen) for text in texts)
        stored = store.skills.add(item.skill.but(source_run=source), EVIDENCE, "active")
        for run in uses:
            store.skills.record(stored.id, run, succeeded=True)
        ids[item] = stored.id
    return ids
