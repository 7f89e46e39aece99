"""Steps that were repeated for each item of a list become one loop."""

from collections.abc import Sequence

from evoskill.model import lists, template
from evoskill.model.skill import ITEM, Parameter, Skill, SkillStep
from evoskill.model.target import Scene
from evoskill.model.template import Values

_MARKS = ("test_id", "dom_id", "field", "href", "look", "section", "column")


def with_loop(skill: Skill, parameter: Parameter, values: Values) -> Skill | None:
    """None if the run does not show that every item is treated alike."""
    name, steps = parameter.name, skill.steps
    items = [f"{name}.{i}" for i in range(len(lists.items_of(name, values)))]
    firsts = [next((i for i, s in enumerate(steps) if _steers(item, s)), None) for item in items]
    if parameter.separator == lists.PATH and items and (last := firsts[-1]) is not None:
        start = min(i for i in firsts if i is not None)
        body = [lists.renamed(steps[last], items[-1], ITEM).but(hover=None)]
        return _replaced(skill, start, last + 1, _general([body, []], name), items)
    starts = [first for first in firsts if first is not None]
    if len(items) < 2 or len(starts) < len(items):
        return None
    length = starts[1] - starts[0]
    if length < 1 or starts != [starts[0] + i * length for i in range(len(items))]:
        return None
    for lead in range(min(length, starts[0] + 1)):  # a turn may begin before it uses its item
        turns = [
            [
                lists.renamed(step, item, ITEM)
                for step in steps[start - lead : start - lead + length]
            ]
            for item, start in zip(items, starts, strict=True)
        ]
        if all([*map(_deed, turn)] == [*map(_deed, turns[0])] for turn in turns):
            first = starts[0] - lead
            return _replaced(
                skill, first, first + length * len(items), _general(turns, name), items
            )
    return None


def _steers(item: str, step: SkillStep) -> bool:
    return any(item in template.names(text) for text in step.uses())


def _deed(step: SkillStep) -> object:
    """A write's turn is like another only if the same checks tell its record."""
    checks = step.writes and (step.scene.shows, step.scene.says, step.scene.holds)
    return step.but(seek=[]).describe(), [(w.method, w.path) for w in step.writes], checks


def _general(turns: Sequence[list[SkillStep]], name: str) -> list[SkillStep]:
    """The first turn, without what tells it from the others."""
    body = []
    for i, step in enumerate(turns[0]):
        twins = [turn[i] for turn in turns if turn]
        target = step.target
        if target:
            shown = len(twins) == len(turns)
            varying = [
                mark for mark in _MARKS
                if not shown or len({getattr(twin.target, mark) for twin in twins}) > 1
            ]  # fmt: skip
            target = target.but(
                **dict.fromkeys(varying, ""), neighbours=[], rivals=[], position=None,
                must=[mark for mark in target.must if mark not in (*varying, "neighbours")],
            )  # fmt: skip
        same = all(twin.scene == step.scene for twin in twins)
        seek = [way for way in ("scroll", "page") if any(way in twin.seek for twin in twins)]
        scene = step.scene if same or step.writes else Scene(path=step.scene.path)
        body.append(step.but(target=target, scene=scene, seek=seek, each=name))
    return body


def _replaced(
    skill: Skill, start: int, end: int, body: list[SkillStep], items: list[str]
) -> Skill | None:
    outside = [*skill.steps[:start], *skill.steps[end:]]
    if any(_steers(item, step) for item in items for step in (*outside, *body)):
        return None

    def unlisted(step: SkillStep) -> SkillStep:
        """How many items a request carries, and in which fields, varies with the list."""
        writes = [
            w.but(fields={k: v for k, v in w.fields.items() if template.names(v).isdisjoint(items)})
            for w in step.writes
        ]
        return step.but(writes=writes)

    steps = [*map(unlisted, (*skill.steps[:start], *body, *skill.steps[end:]))]
    vague = dict.fromkeys(items, "*")
    return lists.rewritten(skill.but(steps=steps), lambda text: template.rename(text, vague))
