"""Keys that the server makes in one write, and that a later one must carry."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from evoskill.model import template
from evoskill.model.requests.body import last_name
from evoskill.model.requests.names import spaced
from evoskill.model.target import Scene
from evoskill.model.template import Values
from evoskill.model.urls import path_of
from evoskill.model.write import Write, keys_in

_KEY = re.compile(r"[\w.:+@~=-]{1,80}")
_KEY_NAMES = frozenset({"id", "key", "slug", "uuid", "guid", "ref", "number", "no", "pk", "code"})


@dataclass(frozen=True)
class ServerKey:
    """A value that first appears in a reply."""

    slot: str
    value: str
    write_id: str
    field: str


def server_keys(writes: Sequence[Write], values: Values, urls: Sequence[str]) -> list[ServerKey]:
    """The keys that a later write carries, or that are in one of the `urls` of later screens."""
    keys: list[ServerKey] = []
    known = set(values.values())
    in_urls = {segment for url in urls for segment in path_of(url).split("/")}
    for at, write in enumerate(writes):
        known |= {*write.decoded.fields.values(), *path_of(write.url).split("/")}
        given = keys_in(write.reply) if write.reply and write.outcome != "refused" else {}
        for field, value in given.items():
            if value in known or not _may_be_key(field, value):
                continue
            if value in in_urls or any(fields_with(value, w) for w in writes[at + 1 :]):
                slot = f"made_key_{len(keys) + 1}" if keys else "made_key"
                keys.append(ServerKey(slot, value, write.id, field))
                known.add(value)
    return keys


def _is_key_name(name: str) -> bool:
    return spaced(last_name(name)).rpartition(" ")[2] in _KEY_NAMES


def _may_be_key(field: str, value: str) -> bool:
    if not _KEY.fullmatch(value) or value in ("true", "false", "null", "0"):
        return False
    in_list = re.search(r"(?:^|\.)[1-9]\d*(?:\.|$)", field)
    is_whole_result = field in ("", "result", "result.0", "data") or field.startswith("/")
    has_digit = any(char.isdigit() for char in value)
    return not in_list and (_is_key_name(field) or (is_whole_result and has_digit))


def fields_with(value: str, write: Write) -> list[str]:
    """The write's fields that hold the key, with "" for its path.

    A short key may be there by chance, so it needs a key's name, or to be there only once.
    """
    same = [name for name, sent in write.arguments.items() if sent == value]
    own = [name for name in same if len(value) > 3 or _is_key_name(name)]
    unnamed = [name for name in same if last_name(name) in ("", "args", "params", "ids")]
    sole = unnamed if len(unnamed) == 1 else same if len(same) == 1 and len(value) > 1 else []
    return [""] * (value in path_of(write.url).split("/")) + (own or sole)


def with_slots(path: str, url: str, slots: dict[str, str]) -> str:
    """The pattern of that address, with a slot for each segment that `slots` has."""
    pairs = zip(path.split("/"), path_of(url).split("/"), strict=True)
    return "/".join(slots.get(segment, pattern) for pattern, segment in pairs)


def without_keys(scene: Scene, keys: Sequence[ServerKey]) -> Scene:
    """The scene with a wildcard for each key in its path."""
    if scene.path is None:
        return scene
    made = {template.literal(key.value) for key in keys}
    return scene.but(
        path="/".join(template.ANYTHING if part in made else part for part in scene.path.split("/"))
    )
