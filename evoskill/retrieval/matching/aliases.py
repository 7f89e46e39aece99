"""Making an alias from a task's text, and matching a later task with it."""

from collections.abc import Mapping

from evoskill.model import lists, template
from evoskill.model.alias import Alias, Source
from evoskill.model.decisions import unevaluated_condition
from evoskill.model.redaction import MARKER
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.text import squeeze, words
from evoskill.retrieval.matching.exact import bind

_MIN_WORDS = 2  # of its own, without which a wording would fit tasks of any kind


def bind_alias(alias: Alias, skill: Skill, task: Task) -> dict[str, str] | None:
    """The values for the skill's parameters, or None if the task is not in the alias's words."""
    parameters = [
        p.but(examples=[*p.examples, alias.examples[p.name]]) if p.name in alias.examples else p
        for p in skill.parameters
        if p.name not in alias.fixed
    ]
    worded = skill.but(task=alias.wording, wordings=[], parameters=parameters)
    if (values := bind(worded, task)) is None or unevaluated_condition(worded):
        return None
    values |= alias.fixed
    # A later version of the skill may take other values.
    wanted = {p.name for p in skill.parameters if not p.secret}
    pins_hold = all(values.get(p.name) == p.example for p in skill.parameters if p.pinned)
    is_known = alias.examples.keys() | alias.fixed.keys() <= wanted
    return values if is_known and pins_hold and wanted <= values.keys() else None


def alias_for(
    skill_id: str, skill: Skill, task: Task, values: Mapping[str, str], source: Source,
    options: Mapping[str, tuple[str, ...]],
) -> Alias:  # fmt: skip
    """The alias by which `task`, which is redacted, gives these values and no others.

    A value that its text lacks must be one of the parameter's `options`.
    """
    own = {p.name: values[p.name] for p in skill.parameters if p.name in values and not p.secret}
    text, spans = squeeze(task.text), lists.spans(squeeze(task.text), values)
    own |= {name: spans[name].example for name in own.keys() & spans.keys()}
    wording = template.generalise(text, own, respelled=False)
    slots = [part.name for part in template.parse(wording) if not isinstance(part, str)]
    pinned = {p.name for p in skill.parameters if p.pinned}
    fixed = {name: v for name, v in own.items() if name not in slots and name not in task.values}
    alias = Alias(
        skill=skill_id, wording=wording, source=source, fixed=fixed,
        examples={name: own[name] for name in slots},
    )  # fmt: skip
    said = words(" ".join(part for part in template.parse(wording) if isinstance(part, str)))
    again = bind_alias(alias, skill, task)

    def is_meant(name: str, option: str) -> bool:
        """Whether the wording's own words chose it, and neither a value nor the screen did."""
        in_values = {word for example in alias.examples.values() for word in words(example)}
        is_named = set(words(option)) <= set(said)
        is_implied = source == "matcher" and in_values.isdisjoint(words(option))
        return option in options.get(name, ()) and (is_named or is_implied)

    is_sound = (
        len(said) >= _MIN_WORDS
        and not MARKER.search(text)
        and len(slots) == len({*slots})  # the 1 of "Add 1 to bin 1" is not twice the amount
        and all(name in pinned or is_meant(name, value) for name, value in fixed.items())
        and again is not None
        and all(again.get(name) == value for name, value in own.items())
    )
    return alias if is_sound else Alias(skill=skill_id, wording="", source=source)
