"""Which writes a running skill may make."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from evoskill.model import template
from evoskill.model.requests.call import FRAME
from evoskill.model.requests.names import says_change
from evoskill.model.screen import Element
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.write import Write, WriteSpec


def choice_of(step: SkillStep) -> str:
    """The template by which a commit refers to what the step chooses: an option, or a record."""
    if step.kind == "select" or step.target is None:
        return step.value
    texts = [text for text in step.target.templates() if text]
    return next(filter(template.names, texts), texts[0] if texts else "")


class Allowance:
    """The writes that a skill's current step declares. Each declaration admits one write.

    The keys that the server makes on the way are added to `values`.
    """

    def __init__(self, skill: Skill, values: dict[str, str]) -> None:
        self._skill, self._values = skill, values
        self._unused: list[WriteSpec] = []
        # A page may put these off, so the step at which one was seen says little.
        self._optional = self._unlike_commits(w for s in skill.steps for w in s.optional_writes)
        self._retries: list[WriteSpec] = []
        self._retried: list[WriteSpec] = []
        self._admitted: dict[str, WriteSpec] = {}  # by write id
        self._checked: set[str] = set()
        self._codes: dict[str, set[str]] = {}

    @contextmanager
    def expecting(
        self, specs: Iterable[WriteSpec], optional: Iterable[WriteSpec] = ()
    ) -> Iterator[None]:
        """Allow these writes for the length of one step. Some `optional` ones may come later."""
        self._unused = list(specs)
        self._optional += (spec for spec in optional if not self._unlike_commits([spec]))
        try:
            yield
        finally:
            self._unused, self._retries, self._retried = [], [], []
            # One that is left over must not let in a later commit that has gone wrong.
            self._optional = self._unlike_commits(self._optional)

    def _unlike_commits(self, specs: Iterable[WriteSpec]) -> list[WriteSpec]:
        commits = {(w.method, w.path, w.operation) for w in self._skill.writes}
        return [w for w in specs if (w.method, w.path, w.operation) not in commits]

    def take_optional(self, write: Write) -> bool:
        """Whether an optional declaration fits the write, which uses it up."""
        spec = next((s for s in self._optional if s.matches(write, self._values)), None)
        if spec:
            self._optional.remove(spec)
        return spec is not None

    @property
    def unused(self) -> tuple[WriteSpec, ...]:
        """The step's declared writes that have not been made yet."""
        return tuple(self._unused)

    @property
    def links(self) -> list[WriteSpec]:
        """The skill's commits that are a GET."""
        return [spec for spec in self._skill.writes if spec.method == "GET"]

    def note_choice(self, step: SkillStep, element: Element) -> None:
        """Keep the values that the page gives to what the step is about to choose."""
        names = element.options or [template.show(choice_of(step), self._values)]
        for name, code in zip(names, element.codes or element.options, strict=False):
            self._codes.setdefault(name, set()).add(code)
            if element.options and template.matches(step.value, name, self._values):
                self._codes.setdefault(template.show(step.value, self._values), set()).add(code)

    def note_answer(self, write: Write) -> None:
        """Bind the keys in an accepting reply. After a refusal, the page may try once more."""
        spec = self._admitted.get(write.id)
        if spec is None or write.reply is None:
            return
        if write.outcome != "refused":
            self._values.update(spec.bound_by(write.reply))
        elif spec not in self._retried:  # as with a persisted query, or a renewed token
            self._retried.append(spec)
            self._retries.append(spec)

    def expects(self, write: Write) -> bool:
        """Whether a declaration that is still open fits the write."""
        return self._fitting(write) is not None

    def has_like(self, write: Write) -> bool:
        """Whether any step declares such a write, with whatever values."""
        return any(
            spec.is_like(write) and spec.operation is not None for spec in self._skill.writes
        )

    def knows_as_lookup(self, write: Write) -> bool:
        if write.kind in self._skill.background:
            return True
        # A released skill knows only the envelope, which a write may share.
        return write.is_among(self._skill.background) and not says_change(write.action)

    def has_checked(self, write: Write) -> bool:
        return write.id in self._checked

    def spec_of(self, write: Write) -> WriteSpec | None:
        """The declaration that admitted the write, if one did."""
        return self._admitted.get(write.id)

    def objection(self, write: Write) -> str | None:
        """Why the write is not allowed, or None if it is, which uses up its declaration."""
        self._checked.add(write.id)
        if spec := self._fitting(write):
            (self._unused if spec in self._unused else self._retries).remove(spec)
            self._admitted[write.id] = spec
            return None
        addressing = [spec for spec in self._unused if spec.addresses(write, self._values)]
        alike = [spec for spec in addressing if spec.is_like(write)]
        unchecked = write.method == FRAME and not self._skill.holds_frames
        if not alike and (unchecked or write.is_among(self._skill.incidental)):
            return None
        if addressing:
            return f"{write} {(alike or addressing)[0].mismatch(write, self._values, self._codes)}"
        return f"{write} is not a write that this step declares"

    def _fitting(self, write: Write) -> WriteSpec | None:
        open_ = (*self._unused, *self._retries)
        return next((s for s in open_ if s.matches(write, self._values, self._codes)), None)
