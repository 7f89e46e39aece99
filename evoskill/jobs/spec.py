"""The job file."""

import re
from collections.abc import Callable
from typing import Annotated, Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from evoskill.language import wording
from evoskill.model import template
from evoskill.model.base import Data
from evoskill.model.secret import Secrets
from evoskill.model.task import Expect, Task
from evoskill.model.urls import origin_of, rebase
from evoskill.settings import Variation

MAX_WORKERS = 256
Values = dict[str, str | list[str]]
_HOOK = re.compile(r"(?:[^\s:]+\.py|[^\W\d][\w.]*):[^\W\d][\w.]*")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")


def is_hook(text: str) -> bool:
    """A Python function, as opposed to a shell command."""
    return _HOOK.fullmatch(text) is not None


def variable_in(text: str) -> str | None:
    found = _VARIABLE.fullmatch(text)
    return found and (found[1] or found[2])


def _hook(text: str) -> str:
    if not is_hook(text):
        raise ValueError("name a Python function, as file.py:function or module:function")
    return text


def _address(text: str) -> str:
    try:
        usable = re.match(r"https?://", origin_of(re.sub(r"\{(port|worker)\}", "1", text)))
    except ValueError:
        usable = None
    if not usable:
        raise ValueError("write a whole address, such as http://127.0.0.1:8000")
    return text


def _application(text: str) -> str:
    return text if re.fullmatch(r"desktop://[\w.-]+/?", text) else _address(text)


def _webhook(text: str) -> str:
    return text if variable_in(text) else _address(text)


def _share(given: object) -> object:
    is_percent = isinstance(given, str) and given.endswith("%")
    return float(str(given)[:-1]) / 100 if is_percent else given


def _listed(given: object) -> object:
    return given if isinstance(given, list) else [given]


def _selection(given: object) -> object:
    is_word = isinstance(given, str) and given.lower() in ("active", "candidates")
    return str(given).lower() if is_word else _listed(given)


Hook = Annotated[str, AfterValidator(_hook)]
Address = Annotated[str, AfterValidator(_address)]
Application = Annotated[str, AfterValidator(_application)]
Share = Annotated[float, BeforeValidator(_share), Field(ge=0, le=1)]
Names = Annotated[list[str], BeforeValidator(_listed)]


class SandboxSpec(Data):
    url: Application
    start: str | None = None
    stop: str | None = None
    reset: str = Field(min_length=1)
    ready: str = Field("/", pattern=r"^/[!-~]*$")
    startup: float = Field(60, gt=0, le=3600)
    shared: bool | None = None
    login: Hook | None = None
    storage_state: str | None = None
    ignore_https_errors: bool = False
    allow: Annotated[list[Address], BeforeValidator(_listed)] = Field([])
    stands_for: Application | None = None
    shares_live_origin: bool = False

    @property
    def is_desktop(self) -> bool:
        """Then `start` is the application itself, which each replay starts anew."""
        return self.url.startswith("desktop://")

    @property
    def is_shared(self) -> bool:
        return not self._has_own_copies if self.shared is None else self.shared

    @property
    def _has_own_copies(self) -> bool:
        if self.is_desktop:
            return re.search(r"\{(scratch|worker)\}", self.start or "") is not None
        return re.search(r"\{(port|worker)\}", self.url) is not None

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.is_desktop and (not self.start or is_hook(self.start)):
            raise ValueError("a desktop application needs `start`, the command that opens it")
        if self.is_desktop and self.shared is False and not self._has_own_copies:
            raise ValueError("a copy for each worker needs {scratch} or {worker} in `start`")
        if "{port}" in self.url and not self.start:
            raise ValueError("a url with {port} needs `start`, to put the application there")
        if self.reset.lower() == "restart" and (self.is_shared or not self.start):
            raise ValueError("`reset: restart` needs `start`, and an instance for each worker")
        if self.shared is False and not self._has_own_copies:
            raise ValueError("an instance for each worker needs {port} or {worker} in its url")
        return self


class Example(Data):
    """A task with one set of values. Its url may still be relative to the sandbox's."""

    text: str
    url: str = ""
    params: Values = Field({})
    steps: list[str] = Field([])
    secrets: list[str] = Field([])
    expect: Expect | None = None
    check: str | None = None

    def to_task(self, base: str, secrets: Secrets) -> Task:
        """An address of the live system is moved onto the sandbox."""
        if not self.url:
            url = base
        elif urlsplit(self.url).netloc:
            url = rebase(self.url, origin_of(base))
        elif self.url.startswith("/"):
            url = origin_of(base) + self.url
        else:
            url = f"{base.rstrip('/')}/{self.url}"
        given = {name: secrets.get(name, "") for name in self.secrets}
        return Task(self.text, url, self.params, given, self.expect, self.steps)


class TaskSpec(Data):
    text: str
    url: str = ""
    values: Annotated[list[Values], BeforeValidator(_listed)] = Field([{}], min_length=1)
    steps: Names = Field([])
    secrets: Names = Field([])
    expect: Expect | None = None
    check: Hook | None = None
    skills: Names = Field([])
    """Of the skills under test, those to try on this task; empty for all."""

    @model_validator(mode="after")
    def _usable(self) -> Self:
        for name in self.secrets:
            if not re.fullmatch(r"\w+", name):
                raise ValueError("`secrets` lists names only; their values are in the environment")
        for name in (name for values in self.values for name in values):
            if wording.SECRET_NAME.search(name):
                raise ValueError(f"{name!r} would be stored with the job: list it under `secrets`")
        for example in self.examples(None):
            example.to_task("http://localhost", {})
        return self

    def examples(self, check: str | None) -> list[Example]:
        """`check` is the job's, which a task's own replaces."""
        return [self._example(values, self.check or check) for values in self.values]

    def _example(self, values: Values, check: str | None) -> Example:
        said = {k: v if isinstance(v, str) else ", ".join(v) for k, v in values.items()}

        def fill(text: str, escape: Callable[[str], str] = str) -> str:
            for part in template.parse(text):
                if not isinstance(part, str) and part.name not in said:
                    raise ValueError(
                        f"`values` gives no {part.name!r}; for a brace itself, write {{{{ or }}}}"
                    )
            return template.render(text, {name: escape(value) for name, value in said.items()})

        def in_url(text: str) -> str:
            return fill(text, lambda value: quote(value, safe=""))

        def each(texts: str | list[str] | None) -> list[str] | None:
            return [fill(t) for t in ([texts] if isinstance(texts, str) else texts or [])] or None

        expect = self.expect and Expect(
            url=self.expect.url and in_url(self.expect.url),
            text=each(self.expect.text),
            no_text=each(self.expect.no_text),
            fields={k: fill(v) if isinstance(v, str) else v for k, v in self.expect.fields.items()},
        )
        return Example(
            text=fill(self.text), url=in_url(self.url), params=values, secrets=self.secrets,
            steps=[fill(step) for step in self.steps], expect=expect, check=check,
        )  # fmt: skip


class Job(Data):
    model_config = ConfigDict(allow_inf_nan=False)

    name: str = Field("", max_length=200)
    sandbox: SandboxSpec
    agent: str | list[str] | None = None
    check: Hook | None = None
    skills: Annotated[Literal["active", "candidates"] | list[str], BeforeValidator(_selection)] = (
        "active"
    )
    tasks: list[TaskSpec] = Field(min_length=1)
    variations: Annotated[list[Variation], BeforeValidator(_listed)] = Field([])
    repeats: int = Field(1, ge=1, le=100)
    wins: int = Field(1, ge=1)
    threshold: Share = 1
    max_drop: Share = 0
    webhook: Annotated[str, AfterValidator(_webhook)] | None = None
    workers: int = Field(1, ge=1, le=MAX_WORKERS)
    timeout: float = Field(600, gt=0, le=86_400)

    @property
    def validates(self) -> bool:
        """It compares replays with and without each skill, rather than re-checking a library."""
        return self.skills != "active"

    @model_validator(mode="after")
    def _judged(self) -> Self:
        for number, task in enumerate(self.tasks, 1):
            expects = task.expect and any(task.expect.model_dump().values())
            if not (self.check or task.check or expects):
                raise ValueError(f"nothing judges task {number}: give it `expect` or `check`")
            if task.skills and not self.validates:
                raise ValueError(f"task {number} names skills, but the job validates none")
        return self
