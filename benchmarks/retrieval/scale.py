"""The time of one retrieval, as one library on one origin grows."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import islice, product
from typing import Any

import numpy as np
from sqlalchemy import insert

from benchmarks.retrieval.corpus import EVIDENCE, ORIGIN, Item, items, past_run
from evoskill import Task
from evoskill.model import template
from evoskill.model.base import new_id, now
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill, Trigger
from evoskill.providers.text_encoder import load_encoder
from evoskill.retrieval.experience import digest
from evoskill.retrieval.retriever import retrieve
from evoskill.settings import Settings
from evoskill.store.skill_rows import body_of, hash_of
from evoskill.store.store import Store
from evoskill.store.tables import EventRow, SkillRow, VersionRow

_VERBS = {
    "Add": "Create",
    "Delete": "Erase",
    "Deactivate": "Disable",
    "Hide": "Conceal",
    "Reject": "Decline",
}
_KINDS = [
    "annual",
    "bulk",
    "rush",
    "local",
    "export",
    "retail",
    "spare",
    "legal",
    "daily",
    "joint",
    "pilot",
    "sample",
    "trade",
    "urban",
]
_AREAS = [
    "sales",
    "travel",
    "payroll",
    "freight",
    "budget",
    "audit",
    "repair",
    "tax",
    "stock",
    "event",
    "fleet",
    "lease",
    "safety",
]
_THINGS = [
    "order",
    "invoice",
    "report",
    "claim",
    "ticket",
    "plan",
    "permit",
    "quote",
    "contract",
    "receipt",
    "notice",
    "form",
]
_QUERIES, _WARM_UP = 150, 10


def _made_up(store: Store, corpus: list[Item]) -> Iterator[tuple[Skill, Screen]]:
    """Real skills' steps under new wordings and addresses. One in five is atomic."""
    names = list(product(_VERBS, _KINDS, _AREAS, _THINGS))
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
        screen = item.screen.but(url=ORIGIN + path)
        if n % 5 == 0:
            trigger = Trigger(scene=scene, placement="before")
            skill = skill.but(kind="atomic", trigger=trigger, steps=[first])
        elif n % 10 == 1:
            skill = skill.but(source_run=past_run(store, wording, screen))
        yield skill, screen


def _insert(store: Store, skills: Sequence[Skill]) -> None:
    """Straight into the tables, since admitting skills is not what is measured."""
    heads, versions, events = [], [], []
    for skill in skills:
        id_, body = new_id(), body_of(skill)
        head = SkillRow(
            id=id_, key=id_, name=id_, kind=skill.kind, origin=ORIGIN,
            gist=template.gist(skill.task), version=1, state="active", used=now(),
        )  # fmt: skip
        version = VersionRow(
            skill_id=id_, version=1, body=body, content_hash=hash_of(body), rejection="",
            evidence=EVIDENCE.model_dump_json(), risk=skill.risk, logs_in=False, source_run="",
            validated=now(), platform="", fingerprint="",
        )  # fmt: skip
        heads.append(head.model_dump())
        versions.append(version.model_dump())
        events.append(
            {"skill_id": id_, "at": now(), "kind": "learned", "version": 1, "detail": "",
             "current": 1, "state": "active"}
        )  # fmt: skip
    with store.database.connection(writing=True) as connection:
        for table, rows in ((SkillRow, heads), (VersionRow, versions), (EventRow, events)):
            connection.execute(insert(table), rows)


def _timed(work: Callable[..., Any], *given: Any) -> tuple[float, Any]:
    """Milliseconds of processor time, which other work on the machine hardly changes."""
    began, result = time.process_time(), work(*given)
    return (time.process_time() - began) * 1000, result


def _sample(store: Store, settings: Settings, asked: list[tuple[Skill, Screen]]) -> dict[str, Any]:
    def find(text: str, screen: Screen) -> list[str]:
        found = retrieve(store, settings, Task(text), ORIGIN)
        found.refine(screen, lambda: None)
        found.atomics_for(screen)
        return [bound.skill.task for bound in found.composites]

    encoder, times, right = load_encoder(settings.encoder), [], 0
    for n, (skill, screen) in enumerate(asked):
        exact = template.show(skill.task, {skill.parameters[0].name: f"Northern Lights {n}"})
        verb, _, rest = exact.partition(" ")
        reworded = f"{_VERBS[verb]} {rest}"
        took, tasks = _timed(find, reworded, screen)
        right += tasks[:1] == [skill.task] and n >= _WARM_UP
        times.append((_timed(encoder.encode, reworded)[0], _timed(find, exact, screen)[0], took))
    columns = zip(
        ("embedding", "same_words", "reworded"), np.array(times[_WARM_UP:]).T, strict=True
    )
    figures = {
        name: {
            "median": round(float(np.median(ms)), 2),
            "p95": round(float(np.percentile(ms, 95)), 2),
        }
        for name, ms in columns
    }
    return figures | {"queries": len(asked) - _WARM_UP, "served": right}


def measure(settings: Settings, sizes: Sequence[int]) -> dict[str, Any]:
    results, held = {}, []
    with closing(Store(settings)) as store:
        supply = _made_up(store, [item for item in items() if item.language == "en"])
        for size in sizes:
            new = list(islice(supply, size - len(held)))
            _insert(store, [skill for skill, _ in new])
            held += new
            digest(store, settings)
            composites = [pair for pair in held if pair[0].kind == "composite"]
            asked = random.Random(size).sample(composites, _QUERIES + _WARM_UP)
            results[str(size)] = _sample(store, settings, asked)
            print(size, results[str(size)], flush=True)
    return results
