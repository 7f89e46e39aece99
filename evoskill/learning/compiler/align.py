"""Align the steps of two drafts, and find what two of their texts have in common."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile

from evoskill.language import wording
from evoskill.model import template
from evoskill.model.screen import TOGGLE_ROLES
from evoskill.model.skill import SkillStep
from evoskill.model.target import Target
from evoskill.model.text import plain
from evoskill.runtime.locate.match import compatible_roles


def extra_optional_steps(
    ours: list[SkillStep], theirs: list[SkillStep]
) -> Iterator[tuple[int, SkillStep]]:
    """Optional steps that only the other run needed, each with its place among ours."""
    known = {step.describe() for step in ours}
    for change, i, _, j, j_end in differences(ours, theirs):
        for step in theirs[j:j_end] if change != "equal" else ():
            if step.optional and not step.needs and step.describe() not in known:
                yield i, step


def aligned(ours: list[SkillStep], theirs: list[SkillStep]) -> Iterator[tuple[int, int]]:
    """Index pairs of the steps that correspond.

    Steps that fill in the same parameter are paired wherever they stand. Others must be in order.
    """

    def entries(steps: list[SkillStep]) -> dict[str, int]:
        filled = [step.value if step.kind == "fill" else "" for step in steps]
        return {v: i for i, v in enumerate(filled) if template.names(v) and filled.count(v) == 1}

    a, b = entries(ours), entries(theirs)
    paired = {a[value]: b[value] for value in a if value in b}
    yield from paired.items()
    left = [i for i in range(len(ours)) if i not in paired]
    right = [j for j in range(len(theirs)) if j not in paired.values()]
    changes = differences([ours[i] for i in left], [theirs[j] for j in right])
    for change, i, i_end, j, j_end in changes:
        pairs = list(zip(left[i:i_end], right[j:j_end], strict=False))
        if change == "equal" or (
            i_end - i == j_end - j and all(_compatible(ours[x], theirs[y]) for x, y in pairs)
        ):
            yield from pairs


def differences(
    ours: list[SkillStep], theirs: list[SkillStep]
) -> list[tuple[str, int, int, int, int]]:
    """The `difflib` opcodes between two lists of steps, compared by kind and target name."""

    def key(step: SkillStep) -> tuple[str, str]:
        return step.kind, (step.target.name or step.target.label) if step.target else step.output

    matcher = SequenceMatcher(None, [*map(key, ours)], [*map(key, theirs)], autojunk=False)
    return list(matcher.get_opcodes())


def _compatible(a: SkillStep, b: SkillStep) -> bool:
    return a.kind == b.kind and bool(
        a.target and b.target and compatible_roles(a.target.role, b.target.role)
    )


def numbered_alike(a: str, b: str) -> bool:
    """Whether two texts differ only in their numbers, like "Inbox (3)" and "Inbox (12)"."""
    return template.matches(template.loosen_numbers(a), template.show(b), {})


def is_renamed(a: Target, b: Target) -> bool:
    """Whether two targets are one control under two names, such as "Save" and "Apply".

    If either screen showed both names, the runs chose between two controls instead.
    """
    ours, theirs = a.name or a.label, b.name or b.label
    fixed = bool(ours and theirs) and not template.has_slots(ours + theirs) and not (a.row or b.row)
    irreversible = any(wording.IRREVERSIBLE.search(text) for text in (ours, theirs))
    never_together = plain(theirs) not in (plain(ours), *a.rivals) and plain(ours) not in b.rivals
    return fixed and never_together and not irreversible and a.role not in TOGGLE_ROLES


def common_template(a: str, b: str) -> str | None:
    """One template for two that have the same slots, with a wildcard where their text differs.

    "{name}, Oslo" and "{name}, Bergen" give "{name}, {*}". None if there is no safe one.
    """
    ours, theirs = template.parse(a), template.parse(b)
    if not template.names(a) or len(ours) != len(theirs):
        return None
    parts = []
    for index, (x, y) in enumerate(zip(ours, theirs, strict=True)):
        if x == y:
            parts.append(template.literal(x) if isinstance(x, str) else template.slot(*x))
            continue
        if not isinstance(x, str) or not isinstance(y, str):
            return None
        head = _shared_start(x, y) if index else ""
        tail = _shared_start(x[::-1], y[::-1])[::-1] if index < len(ours) - 1 else ""
        # With only a space between them, "York" would be found in "New York".
        if (index and not head.strip()) or (index < len(ours) - 1 and not tail.strip()):
            return None
        parts.append(template.literal(head) + template.ANYTHING + template.literal(tail))
    return "".join(parts)


def _shared_start(a: str, b: str) -> str:
    pairs = zip(re.findall(r"\w+|\W", a), re.findall(r"\w+|\W", b), strict=False)
    return "".join(x for x, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
