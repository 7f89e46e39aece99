"""Steps that were repeated for each item of a list become one loop."""

import re
from collections.abc import Sequence

from evoskill.learning.compiler.searching import ways_of
from evoskill.model import lists, template
from evoskill.model.skill import ITEM, Parameter, Skill, SkillStep
from evoskill.model.target import Scene
from evoskill.model.template import Values
from evoskill.model.write import WriteSpec

_ATTRIBUTES = ("test_id", "dom_id", "field", "href", "look", "section", "column")


def with_loop(skill: Skill, parameter: Parameter, values: Values) -> Skill | None:
    """The skill with a loop over a list parameter, or None unless all items were treated alike."""
    name, steps = parameter.name, skill.steps
    items = [f"{name}.{i}" for i in range(len(lists.items_of(name, values)))]
    firsts = [next((i for i, s in enumerate(steps) if _uses_item(item, s)), None) for item in items]
    if parameter.separator == lists.PATH and items and (last := firsts[-1]) is not None:
        start = min(i for i in firsts if i is not None)
        body = [lists.renamed(steps[last], items[-1], ITEM).but(hover=None)]
        return _with_body(skill, start, last + 1, _loop_body([body, []], name), items)
    starts = [first for first in firsts if first is not None]
    if len(items) < 2 or len(starts) < len(items):
        return None
    writes = any(step.writes for step in steps[min(starts) : max(starts) + 1])
    if not writes and all(_only_picks(steps[i]) for i in starts):  # perhaps in the screen's order
        items, starts = (
            [item for _, item in sorted(zip(starts, items, strict=True))],
            sorted(starts),
        )
    length = starts[1] - starts[0]
    if length < 1 or starts != [starts[0] + i * length for i in range(len(items))]:
        return None
    for lead in range(min(length, starts[0] + 1)):  # an iteration may start before it uses its item
        iterations = [
            [
                lists.renamed(step, item, ITEM)
                for step in steps[start - lead : start - lead + length]
            ]
            for item, start in zip(items, starts, strict=True)
        ]
        if all(
            [*map(_step_signature, iteration)] == [*map(_step_signature, iterations[0])]
            for iteration in iterations
        ):
            first = starts[0] - lead
            return _with_body(
                skill, first, first + length * len(items), _loop_body(iterations, name), items
            )
    return None


def with_joined_list(skill: Skill, parameter: Parameter, values: Values) -> Skill | None:
    """The skill that enters a list of any length in one field, as its run entered "red;blue"."""
    name = parameter.name
    items = [f"{name}.{i}" for i in range(len(lists.items_of(name, values)))]
    if len(items) < 2:
        return None
    first, second = (re.escape(template.slot(item)) for item in items[:2])
    entries = (re.search(rf"{first}([^\w{{}}]+){second}", step.value) for step in skill.steps)
    if (found := next(filter(None, entries), None)) is None:
        return None
    spelled = found[1].join(map(template.slot, items))
    whole = template.slot(name, template.JOINED + found[1])
    joined = lists.rewritten(skill, lambda text: text.replace(spelled, whole))
    return _with_body(joined, 0, 0, [], items)


def _only_picks(step: SkillStep) -> bool:
    """Whether it ticks a box or picks a record, which may be done in any order."""
    return step.kind == "check" or bool(step.target and (step.target.row or step.target.column))


def _uses_item(item: str, step: SkillStep) -> bool:
    return any(item in template.names(text) for text in step.uses())


def _step_signature(step: SkillStep) -> object:
    """What must be equal between iterations. For a write, that includes its record checks."""
    checks = step.writes and (step.scene.shows, step.scene.says, step.scene.holds)
    return step.but(seek=[]).describe(), [(w.method, w.path) for w in step.writes], checks


def _loop_body(iterations: Sequence[list[SkillStep]], name: str) -> list[SkillStep]:
    """The first iteration, without the attributes that differ in the others.

    An empty iteration stands for ones that were not seen, in which any attribute may differ.
    """
    body = []
    for i, step in enumerate(iterations[0]):
        counterparts = [iteration[i] for iteration in iterations if iteration]
        target = step.target
        if target:
            all_seen = len(counterparts) == len(iterations)
            varying = [
                attr for attr in _ATTRIBUTES
                if not all_seen or len({getattr(other.target, attr) for other in counterparts}) > 1
            ]  # fmt: skip
            target = target.but(
                **dict.fromkeys(varying, ""), neighbours=[], rivals=[], position=None,
                must=[attr for attr in target.must if attr not in (*varying, "neighbours")],
            )  # fmt: skip
        same = all(other.scene == step.scene for other in counterparts)
        scene = step.scene if same or step.writes else Scene(path=step.scene.path)
        body.append(step.but(target=target, scene=scene, each=name, **ways_of(counterparts)))
    return body


def _with_body(
    skill: Skill, start: int, end: int, body: list[SkillStep], items: list[str]
) -> Skill | None:
    """The skill with `body` in place of steps[start:end]. None if a step still uses an item."""
    outside = [*skill.steps[:start], *skill.steps[end:]]
    if any(_uses_item(item, step) for item in items for step in (*outside, *body)):
        return None

    def with_lists(step: SkillStep) -> SkillStep:
        return step.but(writes=[_with_list_field(write, items) for write in step.writes])

    steps = [*map(with_lists, (*skill.steps[:start], *body, *skill.steps[end:]))]
    wildcards = dict.fromkeys(items, "*")
    return lists.rewritten(skill.but(steps=steps), lambda text: template.rename(text, wildcards))


def _with_list_field(write: WriteSpec, items: list[str]) -> WriteSpec:
    """One field for the whole list in place of one for each item, where they are one list's."""
    own = {k: v for k, v in write.fields.items() if not template.names(k + v).isdisjoint(items)}
    others = write.carrying({k: v for k, v in write.fields.items() if k not in own})
    families = {_family(name) for name in own}
    encodings = {write.encodings.get(name) for name in own}
    has_each = sorted(own.values()) == sorted(map(template.slot, items))
    if not has_each or len(families) != 1 or len(encodings) != 1:
        return others
    family, encoding = families.pop(), encodings.pop()
    return others.but(
        fields=others.fields | {family: template.slot(items[0].rpartition(".")[0])},
        encodings=others.encodings | ({family: encoding} if encoding else {}),
    )


def _family(name: str) -> str:
    """`tags.{#}` for `tags` and for `tags.1`, and `lines.{#}.sku` for `lines.0.sku`."""
    found = re.fullmatch(r"(.*)\.\d+((?:\.\D[^.]*)*)", name)
    before, after = found.groups() if found else (name, "")
    return f"{template.literal(before)}.{template.ID}{template.literal(after)}"
