"""Every text in a skill, with the place where it stands."""

from collections.abc import Callable, Iterator
from typing import Any

from evoskill.model.skill import Skill

Place = tuple[str | int, ...]
"""Field names, list indexes and keys, as in ("steps", 0, "target", "name")."""
_MAPS = ("fields", "query", "holds", "verdicts", "encodings", "echoes", "binds")


def field_of(place: Place) -> str:
    """The name of the field, also for an item of a list or a value of a map."""
    names = [part for part in place if isinstance(part, str)]
    return next((name for name in names if name in _MAPS), names[-1])


def texts(skill: Skill) -> Iterator[tuple[Place, str]]:
    found: list[tuple[Place, str]] = []

    def collect(place: Place, text: str) -> str:
        found.append((place, text))
        return text

    _walk(skill.model_dump(mode="json", exclude_defaults=True), (), collect)
    return iter(found)


def rewrite(
    skill: Skill, change: Callable[[Place, str], str | None], key: Callable[[str], str] = str
) -> Skill:
    """The skill with `change` applied to each text, and `key` to each key of a map.

    A text for which `change` gives None is left out.
    """
    fields = skill.model_dump(mode="json", exclude_defaults=True)
    return Skill.model_validate(_walk(fields, (), change, key))


def _walk(
    value: Any,
    place: Place,
    change: Callable[[Place, str], str | None],
    key: Callable[[str], str] = str,
) -> Any:
    if isinstance(value, list):
        items = (_walk(item, (*place, i), change, key) for i, item in enumerate(value))
        return [item for item in items if item is not None]
    if isinstance(value, dict):
        rename = key if place and place[-1] in _MAPS else str
        pairs = ((k, _walk(item, (*place, k), change, key)) for k, item in value.items())
        return {rename(name): item for name, item in pairs if item is not None}
    return change(place, value) if isinstance(value, str) else value
