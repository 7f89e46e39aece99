"""What a workflow's file says. It is data: nothing in it is executed."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from evoskill.language.locales import checked_locale
from evoskill.model.base import Data
from evoskill.model.requests.body import flatten
from evoskill.model.task import Expect

MAX_ROWS = 10_000
Name = Annotated[str, Field(pattern=r"^[^\W\d][\w-]*$", max_length=80)]
_Locale = Annotated[str, AfterValidator(checked_locale)]
Given = str | list[str]
TESTS = ("equals", "one_of", "contains", "above", "below")
OUTER = ("given", "each", "csv", "value", *TESTS)
INNER = ("task", "directions", "url", "expect")  # these also see the names in `with`
_TASK = {"id", "given", "url", "expect", "secrets"}
_LOOP = {"id", "row", "limit", "steps"}
_FIELDS = {
    "skill": _TASK,
    "task": _TASK | {"directions"},
    "call": {"id", "given", "repeatable"},
    "each": _LOOP | {"split"},
    "csv": _LOOP | {"encoding", "sheet", "header", "footer", "locale"},
    "value": {*TESTS, "then", "otherwise"},
}


class _Written(Data):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Step(_Written):
    """One of the six keys of `_FIELDS` says what it is. Texts are templates."""

    id: Name | None = None
    skill: str | None = Field(None, min_length=1)
    task: str | None = Field(None, min_length=1)
    call: str | None = Field(None, min_length=1)
    given: dict[str, Given] = Field({}, alias="with")
    url: str | None = None
    expect: Expect | None = None
    directions: list[str] = Field([])
    secrets: list[Name] | None = None
    repeatable: bool = False

    each: str | list[str | dict[str, str]] | None = None
    csv: str | None = Field(None, min_length=1)
    encoding: str | None = Field(None, min_length=1)
    sheet: str | None = Field(None, min_length=1)
    header: int | None = Field(None, ge=1)
    footer: int | None = Field(None, ge=0)
    locale: _Locale | None = None
    split: str | None = Field(None, min_length=1)
    row: Name = Field("row", alias="as")
    limit: int = Field(1000, ge=1, le=MAX_ROWS)
    steps: list["Step"] = Field([])

    value: str | None = Field(None, alias="if")
    equals: str | bool | None = None
    one_of: list[str] | None = None
    contains: str | None = None
    above: str | None = None
    below: str | None = None
    then: list["Step"] = Field([])
    otherwise: list["Step"] = Field([], alias="else")

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        kinds = [kind for kind in _FIELDS if getattr(self, kind) is not None]
        if len(kinds) != 1:
            raise ValueError(f"a step has exactly one of {', '.join(map(_spelled, _FIELDS))}")
        if stray := sorted(self.model_fields_set - _FIELDS[kinds[0]] - {kinds[0]}):
            raise ValueError(f"`{_spelled(stray[0])}` does not go with `{_spelled(kinds[0])}`")
        if self.is_loop and not self.steps:
            raise ValueError("a loop needs `steps`")
        if self.value is not None:
            if all(getattr(self, test) is None for test in TESTS):
                raise ValueError(f"`if` needs one of {', '.join(TESTS)}")
            if not self.then and not self.otherwise:
                raise ValueError("`if` needs `then` or `else`")
        return self

    @property
    def is_loop(self) -> bool:
        return self.each is not None or self.csv is not None

    @property
    def title(self) -> str:
        kind = next(kind for kind in _FIELDS if getattr(self, kind) is not None)
        said = getattr(self, kind)
        return f"{_spelled(kind)}: {said if isinstance(said, str) else '…'}"

    def texts(self, *fields: str) -> Iterator[str]:
        found = flatten(self.model_dump(include=set(fields), exclude_defaults=True))
        return (text for name, text in found if name)

    def nested(self) -> Iterator["Step"]:
        """Itself, and all the steps within it."""
        yield self
        for step in (*self.steps, *self.then, *self.otherwise):
            yield from step.nested()


def _spelled(field: str) -> str:
    return Step.model_fields[field].alias or field


class Definition(_Written):
    name: str | None = Field(None, min_length=1, max_length=200)
    url: str | None = None
    locale: _Locale | None = None
    inputs: list[Name] = Field([])
    defaults: dict[Name, Given] = Field({})
    """Inputs that may be left out."""
    secrets: list[Name] = Field([])
    steps: list[Step] = Field(min_length=1)
    outputs: dict[str, Given] = Field({})

    def nested(self) -> Iterator[Step]:
        return (inner for step in self.steps for inner in step.nested())

    @property
    def secret_names(self) -> list[str]:
        return sorted({*self.secrets, *(n for s in self.nested() for n in s.secrets or ())})
