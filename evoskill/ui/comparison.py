"""Two skills, or two versions of one, side by side."""

from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from evoskill.model.skill import Skill, SkillStep


class Row(NamedTuple):
    """Each side is a step with its number, or nothing where only the other has one."""

    left: tuple[int, SkillStep] | None
    right: tuple[int, SkillStep] | None
    same: bool


def _as_shown(step: SkillStep) -> str:
    return repr((step.describe(), step.value, step.origin, step.dialogs, step.writes, step.risk))


def side_by_side(left: Skill, right: Skill) -> list[Row]:
    ours, theirs = list(enumerate(left.steps, 1)), list(enumerate(right.steps, 1))
    said = [[*map(_as_shown, skill.steps)] for skill in (left, right)]
    matcher = SequenceMatcher(None, said[0], said[1], autojunk=False)
    return [
        Row(a, b, same=change == "equal")
        for change, i, i_end, j, j_end in matcher.get_opcodes()
        for a, b in zip_longest(ours[i:i_end], theirs[j:j_end])
    ]
