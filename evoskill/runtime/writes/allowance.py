"""Which writes a running skill may make."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from evoskill.model.skill import Skill
from evoskill.model.template import Values
from evoskill.model.write import Write, WriteSpec


class Allowance:
    """The writes that a skill's current step declares. Each declaration admits one write."""

    def __init__(self, skill: Skill, values: Values, unused: Iterable[WriteSpec] = ()) -> None:
        self._skill, self._values = skill, values
        self._unused = list(unused)
        self._admitted: dict[str, WriteSpec] = {}  # by write id
        self._checked: set[str] = set()

    @contextmanager
    def expecting(self, specs: Iterable[WriteSpec]) -> Iterator[None]:
        """Allow these writes for the length of one step."""
        self._unused = list(specs)
        try:
            yield
        finally:
            self._unused = []

    @property
    def unused(self) -> tuple[WriteSpec, ...]:
        """The step's declared writes that have not been made yet."""
        return tuple(self._unused)

    def expects(self, write: Write) -> bool:
        """Whether an unused declaration fits the write, in its address and its values."""
        return any(not spec.mismatch(write, self._values) for spec in self._addressing(write))

    def knows_as_background(self, write: Write) -> bool:
        """Whether the skill has learned that the application sends this request by itself."""
        return write.signature in self._skill.background

    def has_checked(self, write: Write) -> bool:
        return write.id in self._checked

    def spec_of(self, write: Write) -> WriteSpec | None:
        """The declaration that admitted the write, if one did."""
        return self._admitted.get(write.id)

    def objection(self, write: Write) -> str | None:
        """Why the write is not allowed, or None if it is, which uses up its declaration."""
        self._checked.add(write.id)
        addressing = self._addressing(write)
        for spec in addressing:
            if not spec.mismatch(write, self._values):
                self._unused.remove(spec)
                self._admitted[write.id] = spec
                return None
        if addressing:
            return f"{write} {addressing[0].mismatch(write, self._values)}"
        if write.signature in self._skill.incidental:
            return None
        return f"{write} is not a write that this step declares"

    def _addressing(self, write: Write) -> list[WriteSpec]:
        return [spec for spec in self._unused if spec.addresses(write, self._values)]
