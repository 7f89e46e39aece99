"""Editing a stored skill as a person would, and learning with no sandbox."""

from evoskill.curation import changes
from evoskill.store.exchange.format import dump_skill


def edit(store, name, change):
    """`change` takes the newest version's skill, and gives the new one."""
    base = changes.newest(store, name)
    return changes.edit(store, base.id, dump_skill(base.name, change(base.skill)).encode(), "edit")


def with_step(skill, at, **changed):
    steps = list(skill.steps)
    steps[at] = steps[at].but(**changed)
    return skill.but(steps=steps)


def learn(taught):
    """Not one request reaches the server."""
    taught.site.reset()
    report = taught.library.learn()
    assert taught.site.requests == []
    return report
