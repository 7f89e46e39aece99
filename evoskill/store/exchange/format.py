"""The exchange format: one skill a file, with the fields of `Skill` and without its defaults."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import yaml
from pydantic import Field, field_validator, model_validator

from evoskill.model import template
from evoskill.model.documents import parse_document, read_document
from evoskill.model.skill import ANY_ORIGIN, Skill, SkillStep
from evoskill.model.urls import origin_of

FORMAT = 1
MAX_STEPS = 500
NAME_LENGTH = 200
_NEED_TARGET = ("click", "hover", "fill", "select", "check", "upload", "read", "scroll", "drag")


class NamedSkill(NamedTuple):
    """A skill and the name that its file gives it."""

    name: str
    skill: Skill


def as_origin(text: str) -> str:
    """The normalised origin. Raises ValueError for anything but a scheme, a host and a port."""
    if text != "file:" and not re.fullmatch(r"(?i)(?:https?|desktop)://[\w.:\[\]-]+/?", text):
        raise ValueError("an origin is a scheme and a host, such as https://erp.example.com")
    return origin_of(text)


class Step(SkillStep):
    """One goal. Texts are templates, in which {name} stands for a parameter."""

    count: int = Field(1, ge=1, le=10)
    tab: int = Field(0, ge=0, le=100)

    @field_validator("origin")
    @classmethod
    def _origin(cls, origin: str) -> str:
        return as_origin(origin) if origin else ""

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if self.kind in _NEED_TARGET and not (
            self.target or self.calls or self.consumed or self.rows
        ):
            raise ValueError(f"a step of the kind {self.kind} needs a target")
        if (self.kind == "drag") != (self.drop is not None):
            raise ValueError("a drag needs a `drop`, and no other step has one")
        if self.consumed and self.kind != "fill":
            raise ValueError("only the text of a fill can be `consumed`")
        if self.kind in ("press", "navigate", "upload") and not self.value:
            raise ValueError(f"a step of the kind {self.kind} needs a value")
        if self.kind == "read" and not self.output:
            raise ValueError("a reading needs a name, in `output`")
        if self.rows and (self.kind != "read" or self.target or self.each):
            raise ValueError("only a reading has `rows`, and then no `target` or `each`")
        names = [column.name for column in self.rows.columns] if self.rows else [""]
        if not names or len(set(names)) < len(names) or ("" in names and len(names) > 1):
            raise ValueError("`rows` needs columns with distinct names, or one column with none")
        if self.target and not all(map(math.isfinite, self.target.position or ())):
            raise ValueError("a position is two fractions of the viewport")
        try:
            re.compile(self.pattern or "")
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"the pattern is no regular expression: {error}") from None
        return self


class SkillFile(Skill):
    """A skill of evoskill, in the exchange format."""

    format: Literal[1]
    name: str = Field(pattern=r"^\w[\w-]*$", max_length=NAME_LENGTH)
    steps: list[Step] = Field(min_length=1, max_length=MAX_STEPS)  # type: ignore[assignment]

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, data: Any) -> Any:
        given = str(data.get("format", "")) if isinstance(data, dict) else ""
        if re.fullmatch("[0-9]{1,9}", given) and int(given) > FORMAT:
            raise ValueError(
                f"it has format {given}, and this release reads up to {FORMAT}: upgrade evoskill"
            )
        return data

    @field_validator("origin")
    @classmethod
    def _origin(cls, origin: str) -> str:
        return origin if origin == ANY_ORIGIN else as_origin(origin)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        names = [parameter.name for parameter in self.parameters]
        if (self.kind == "atomic") != (self.trigger is not None):
            raise ValueError("an atomic skill needs a trigger, and a composite one has none")
        if self.kind == "composite" and not self.task.strip():
            raise ValueError("a composite skill needs the text of its task")
        if self.origin == ANY_ORIGIN and (self.kind != "atomic" or self.writes):
            raise ValueError("only an atomic skill that never writes can be for any origin")
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"the parameter {repeated[0]!r} is declared twice")
        if invalid := [name for name in names if template.names(template.slot(name)) != {name}]:
            raise ValueError(f"{invalid[0]!r} cannot be the name of a parameter")
        if any(p.secret and (p.example or p.examples) for p in self.parameters):
            raise ValueError("a secret parameter has no example")
        return self

    @property
    def named_skill(self) -> NamedSkill:
        return NamedSkill(
            self.name, Skill.model_validate(self.model_dump(exclude={"format", "name"}))
        )


def read_skill(path: str | Path) -> NamedSkill:
    """The skill in a file. Raises InputError, which names the file, the line and the cause."""
    return read_document(path, SkillFile).named_skill


def parse_skill(data: bytes, source: str) -> NamedSkill:
    return parse_document(data, SkillFile, source).named_skill


def json_schema() -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | SkillFile.model_json_schema()


class _Dumper(yaml.SafeDumper):
    """Writes YAML with indented lists and without anchors."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.Node:
    # Only double quotes keep every kind of line break; and YAML 1.2 reads 1e3 as a number.
    style = None
    if not text.isprintable():
        style = '"'
    elif re.fullmatch(r"[-+.\deEo]+", text):
        style = "'"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)


def dump_skill(name: str, skill: Skill, notes: Sequence[str] = ()) -> str:
    """The skill as YAML: always the same text, one fact a line. `notes` become comments."""
    fields = skill.model_dump(mode="json", exclude_defaults=True)
    first_fields = {
        key: fields[key] for key in ("kind", "origin", "task", "wordings") if key in fields
    }
    document = {"format": FORMAT, "name": name} | first_fields | fields
    comments = "".join(f"# {''.join(filter(str.isprintable, note))}\n" for note in notes)
    body = yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 30)
    return comments + body
