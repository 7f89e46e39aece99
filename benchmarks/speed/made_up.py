"""Libraries of any size on one origin: real skills' steps, under new wordings and addresses."""

import random
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from benchmarks.retrieval.corpus import EVIDENCE, ORIGIN, items, past_run
from benchmarks.store.bulk import insert_skills
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill, Trigger
from evoskill.store.store import Store

SYNONYMS = {
    "Add": "Create", "Delete": "Erase", "Deactivate": "Disable", "Hide": "Conceal",
    "Reject": "Decline",
}  # fmt: skip
_NOUNS = (
    "annual bulk rush local export retail spare legal daily joint pilot sample trade urban",
    "sales travel payroll freight budget audit repair tax stock event fleet lease safety",
    "order invoice report claim ticket plan permit quote contract receipt notice form",
)


class MadeUp(NamedTuple):
    skill: Skill
    screen: Screen
    """Its first."""


def _supply() -> Iterator[MadeUp]:
    corpus = [item for item in items() if item.language == "en"]
    names = list(product(SYNONYMS, *map(str.split, _NOUNS)))
    random.Random(0).shuffle(names)
    for n, (verb, *noun) in enumerate(names):
        item, path = corpus[n % len(corpus)], f"/{'/'.join(noun)}/"
        first, *rest = item.skill.steps
        scene = first.scene.but(path=path)
        parameters = [p.but(pinned=False) for p in item.skill.parameters]
        wording = f'{verb} the {" ".join(noun)} "{{{parameters[0].name}}}"'
        skill = item.skill.but(
            task=wording, steps=[first.but(scene=scene), *rest], parameters=parameters
        )
        if n % 5 == 0:
            trigger = Trigger(scene=scene, placement="before")
            skill = skill.but(kind="atomic", trigger=trigger, steps=[first])
        yield MadeUp(skill, item.screen.but(url=ORIGIN + path))


def made_up(count: int) -> list[MadeUp]:
    """Always the same ones. One in five is atomic."""
    return list(islice(_supply(), count))


def stock(store: Store, made: list[MadeUp]) -> None:
    """One in ten gets the run that it came from."""
    skills = [
        skill.but(source_run=past_run(store, skill.task, screen)) if n % 10 == 1 else skill
        for n, (skill, screen) in enumerate(made)
    ]
    insert_skills(store, skills, EVIDENCE)
