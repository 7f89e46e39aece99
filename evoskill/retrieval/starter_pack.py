"""The atomic skills that ship with evoskill, and hold on any application."""

from functools import cache
from pathlib import Path

from evoskill.model.skill import STARTER
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.store.exchange.format import read_skill

_PACKAGE = Path(__file__).parents[1]


@cache
def starter_pack() -> tuple[BoundSkill, ...]:
    # A wheel has the folder inside the package; a checkout has it beside the package.
    shipped = _PACKAGE / "skills_store"
    folder = shipped if shipped.is_dir() else _PACKAGE.with_name(shipped.name)
    return tuple(
        BoundSkill(STARTER + name, name, skill, {}, same_task=False)
        for name, skill in map(read_skill, sorted(folder.glob("*.yaml")))
    )
