"""Recall by the task's wording and meaning. Whether the screen fits is settled at run time."""

from evoskill.model import template
from evoskill.model.risk import Risk
from evoskill.model.skill import StoredSkill
from evoskill.model.task import Task
from evoskill.providers.text_encoder import load_encoder
from evoskill.retrieval.repertoire import Bound, Repertoire
from evoskill.settings import Settings
from evoskill.store.skills import USABLE
from evoskill.store.store import Store

_RECALLED, _RELATED, _NEAR_ENOUGH = 30, 5, 0.3


def retrieve(store: Store, settings: Settings, task: Task, origin: str) -> Repertoire:
    """With no origin (a blank page), only skills that start by opening an address can fit."""
    origins = settings.origins_like(origin) if origin else None
    skills, found = store.skills, Repertoire()

    def add(candidates: list[StoredSkill]) -> None:
        fitting = [c for c in candidates if origin or c.skill.steps[0].kind == "navigate"]
        found.add_stored(task, fitting)

    gist = template.gist(template.generalise(task.text, task.values | dict(task.secrets)))
    add(skills.select(states=USABLE, origins=origins, kind="composite", gist=gist))
    if not found.composites and skills.has_composites():
        near = store.index.nearest(load_encoder(settings.encoder), task.text, _RECALLED)
        recalled = skills.select(states=USABLE, origins=origins, ids=near)
        found.related.clear()
        add(sorted(recalled, key=lambda stored: -near[stored.id]))
        found.related = [b for b in found.related if near[b.id] >= _NEAR_ENOUGH][:_RELATED]
    if origins:
        found.add_stored(task, skills.select(states=USABLE, origins=origins, kind="atomic"))
        logins = skills.select(states=["active"], origins=origins, logs_in=True)
        found.logins = [Bound.to(task, s.skill, s.id, s.name) for s in logins]
    # Even a rejected skill has shown which requests cannot be taken back.
    for stored in skills.select(origins=origins, risk=Risk.IRREVERSIBLE.value):
        steps = [step for step in stored.skill.steps if step.risk is Risk.IRREVERSIBLE]
        found.irreversible += [write for step in steps for write in step.writes]
    return found
