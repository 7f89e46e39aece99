"""Python source for a skill's texts, screens and targets. Text only ever becomes a literal."""

import keyword
import re
import unicodedata
from collections.abc import Iterable

from evoskill.model import template
from evoskill.model.screen import PROSE_ROLES
from evoskill.model.spelling import SPELLINGS
from evoskill.model.target import Scene, Target

_RESERVED = re.compile(
    r"page|run|text|control|field|row|cell|beside|outputs|url|origin|yes|headed|browser|help"
    r"|storage_state|main|spelled|worded|tagged|dialog|column|leading_to|item|patience|perform"
)
_WILDCARDS = {"*": "ANY", "#": "ID"}
_ROLES = {"button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "option", "treeitem",
          "slider", "heading"}  # fmt: skip
_FIELDS = ("textbox", "combobox")
_LANDMARKS = ("main", "navigation", "banner", "contentinfo", "complementary", "search")
_ATTRIBUTES = {"field": "name", "dom_id": "id"}


class Unscriptable(Exception):
    """A script could not do this as the skill does."""


def literal(text: str) -> str:
    said = repr(text)
    return said if '"' in text or "'" in text else f'"{said[1:-1]}"'


def call(function: str, *arguments: str, **named: str) -> str:
    """Empty arguments are left out."""
    given = [*filter(None, arguments), *(f"{k}={v}" for k, v in named.items() if v)]
    return f"{function}({', '.join(given)})"


def listed(items: Iterable[str], brackets: str = "[]") -> str:
    inside = ", ".join(items)
    return inside and brackets[0] + inside + brackets[1]


def identifier(name: str, taken: Iterable[str] = ()) -> str:
    stem = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", name.lower())).strip("_")
    if not stem.isidentifier() or keyword.iskeyword(stem) or _RESERVED.fullmatch(stem):
        stem = f"the_{stem}" if f"the_{stem}".isidentifier() and stem else "value"
    while stem in taken:
        stem += "_"
    return stem


class Source:
    def __init__(self, names: dict[str, str]) -> None:
        self.names = names
        """By slot, the expression for its value."""

    def _part(self, part: str | template.Slot) -> str:
        if isinstance(part, str):
            return literal(part)
        if part.name in _WILDCARDS:
            return _WILDCARDS[part.name]
        if part.name not in self.names or part.spelling not in (*SPELLINGS, "url"):
            raise Unscriptable(f"a script has no single value for {template.slot(*part)}")
        value = self.names[part.name]
        return call("spelled", value, literal(part.spelling)) if part.spelling else value

    def value(self, text: str) -> str:
        parts = [self._part(part) for part in template.parse(text)]
        if set(parts) & set(_WILDCARDS.values()):
            raise Unscriptable("a value that it enters has a wildcard")
        return " + ".join(parts) or '""'

    def pattern(self, text: str) -> str:
        """Fixed wording, as a string, matches loosely; `text(...)` matches exactly."""
        if not template.has_slots(text):
            return literal(template.show(text))
        return self.exact(text)

    def exact(self, text: str) -> str:
        return call("text", *map(self._part, template.parse(text)))

    def mapping(self, texts: dict[str, str]) -> str:
        return listed((f"{literal(k)}: {self.exact(v)}" for k, v in texts.items()), "{}")

    def scene(self, scene: Scene) -> dict[str, str]:
        controls = (control.partition(":")[2] for control in scene.shape)
        return {
            "path": "" if scene.path is None else self.exact(scene.path.rstrip("/")),
            "query": self.mapping(scene.query),
            "headings": listed(map(self.pattern, scene.headings)),
            "record": listed(map(self.pattern, scene.shows)),
            "says": listed(map(self.pattern, scene.says)),
            "holds": self.mapping(scene.holds),
            "controls": listed(map(literal, controls)),
        }

    def locator(self, target: Target, *, uploads: bool = False) -> str:
        if target.frame:
            raise Unscriptable("it works inside a frame")
        if target.nth:
            raise Unscriptable("it finds a record by its position in a list")
        found = self._within(self._scope(target), target, uploads)
        for name in target.must:
            if name in ("test_id", "field", "dom_id"):
                found += f".and_({self._by_attribute('page', target, name)})"
            elif name == "href":
                found = call("leading_to", found, self.exact(target.href))
            elif name not in ("role", "column", "dialog") and not self._in_landmark(target, name):
                raise Unscriptable(f"it tells {target.describe()} from a twin by its {name}")
        return found

    def _in_landmark(self, target: Target, attribute: str) -> bool:
        return attribute == "landmark" and target.landmark in _LANDMARKS

    def _scope(self, target: Target) -> str:
        scope = "dialog(page)" if target.dialog else "page"
        if "landmark" in target.must and target.landmark in _LANDMARKS:
            scope += f".get_by_role({literal(target.landmark)})"
        if target.row and not target.column:
            raise Unscriptable(f"it finds {target.describe()} in a card, and not in a table")
        if any("/" in cell.column for cell in target.row):
            raise Unscriptable(f"it finds {target.describe()} by a part of a cell")
        if target.row:
            scope = call("row", scope, self.mapping({c.column: c.text for c in target.row}))
        if target.column and ("column" in target.must or target.role in PROSE_ROLES):
            scope = call("column", scope, literal(target.column))
        return scope

    def _within(self, scope: str, target: Target, uploads: bool) -> str:
        title = target.name or target.label
        named = bool(title) and title != template.ANYTHING
        if target.role in PROSE_ROLES and target.column and not named:
            return scope
        if target.role in PROSE_ROLES and target.label:
            return call("beside", scope, self.pattern(target.label))
        if named and (target.role in _FIELDS or uploads or not target.name):
            return call("field", scope, self.pattern(title))
        if named and target.role in _ROLES:
            return call("control", scope, literal(target.role), self.pattern(title))
        if named and target.role != "image":
            return call("worded", scope, self.pattern(title))
        for name in ("test_id", "field", "dom_id"):
            if getattr(target, name):
                return self._by_attribute(scope, target, name)
        if target.role in (*_ROLES, *_FIELDS) and (target.row or target.role == "heading"):
            return f"{scope}.get_by_role({literal(target.role)})"
        raise Unscriptable(f"{target.describe()} has neither a name nor an id to be found by")

    def _by_attribute(self, scope: str, target: Target, name: str) -> str:
        value = literal(getattr(target, name))
        if name == "test_id":
            return call("tagged", scope, "TEST_IDS", value)
        return call("tagged", scope, listed([literal(_ATTRIBUTES[name])]), value)
