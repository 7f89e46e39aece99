"""A task's secrets during its run: asking for them, and where they may be typed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from time import monotonic

from sqlalchemy.exc import MissingGreenlet

from evoskill.errors import EvoskillError
from evoskill.model.code_boxes import Piece, pieces_in, rows_of_boxes
from evoskill.model.redaction import MARKER, Redactor
from evoskill.model.screen import Element, Screen
from evoskill.model.secret import as_secret
from evoskill.model.task import Task
from evoskill.runtime.errors import RunHalted
from evoskill.surfaces.awaiting import resolve

_SAME_ENTRY = 5  # seconds in which an agent that looks a secret up again means the same entry


class TaskSecrets:
    """Each value that a function gives is known to the redactor before anyone else has it."""

    def __init__(self, task: Task, redactor: Redactor) -> None:
        self._task, self._redactor = task, redactor
        self._secrets = {name: as_secret(given) for name, given in task.secrets.items()}

    def ask(self, names: Iterable[str]) -> dict[str, str]:
        """A new value for each of these secrets that is a function. Raises RunHalted."""
        sources = {name: self._secrets[name].value for name in names if name in self._secrets}
        return {name: self._ask(name, s) for name, s in sources.items() if not isinstance(s, str)}

    def _ask(self, name: str, function: Callable[[], object]) -> str:
        try:
            value = resolve(function())
        except MissingGreenlet:
            why = "is asynchronous: use `arun`, and have the agent type its marker"
        except EvoskillError as error:
            why = f"could not be had: {error}"
        except Exception as error:  # its message may hold the secret
            why = f"could not be had: its function raised {type(error).__name__}"
        else:
            if isinstance(value, str) and value.strip():
                self._redactor.add(name, value, beside_earlier=True)
                return value
            why = "could not be had: its function returned no text"
        raise RunHalted("failed", f"The secret {name!r} {why}.", "bad_value")

    def has_origins(self, name: str) -> bool:
        return name in self._secrets and bool(self._secrets[name].origins)

    def objection(self, text: str, origin: Callable[[], str]) -> str | None:
        """Why the text may not be typed at that origin, if it has a secret that names others."""
        if not any(map(self.has_origins, self._secrets)):
            return None
        for name in filter(self.has_origins, MARKER.findall(self._redactor.text(text))):
            allowed = self._secrets[name].origins
            if (here := origin()) not in allowed:
                return f"The secret {name!r} is typed only on {', '.join(allowed)}, not on {here}."
        return None

    def quoted_in_data(self, names: Iterable[str], field: Element | None) -> str | None:
        """The parameter that holds the marker of one of these secrets, if `field` would show it.

        Data, such as a row of a file, must not be able to have a secret written into a record.
        """
        known = {*self._secrets, *self._redactor.secrets} & {*names}
        given = () if field and field.input == "password" else self._task.values.items()
        return next((key for key, text in given if known & {*MARKER.findall(text)} - {key}), None)

    def pieces(self, text: str, screen: Screen, field: Element | None) -> list[Piece]:
        """The text, if it is a secret, as the row of boxes that begins with `field` takes it."""
        if field is None or not self._redactor.knows(text):
            return []
        rows = (row for row in rows_of_boxes(screen) if row[0].ref == field.ref)
        return next((pieces_in(row, "", text) for row in rows), [])

    def for_agent(self, writes: Callable[[], int], halt: Callable[[RunHalted], None]) -> Task:
        """The task, with secrets that are all text to whoever looks one up."""
        if all(isinstance(given, str) for given in self._task.secrets.values()):
            return self._task
        task = copy(self._task)
        object.__setattr__(task, "secrets", _Lookups(self, task._secret_texts, writes, halt))
        return task


class _Lookups(Mapping[str, str]):
    """Asks a function when its secret is looked up, unless that is for the entry under way."""

    def __init__(
        self, secrets: TaskSecrets, texts: dict[str, str], writes: Callable[[], int],
        halt: Callable[[RunHalted], None],
    ) -> None:  # fmt: skip
        self._secrets, self._texts, self._writes, self._halt = secrets, texts, writes, halt
        self._asked: dict[str, tuple[float, int]] = {}

    def __getitem__(self, name: str) -> str:
        at, writes = self._asked.get(name, (0, -1))
        if writes != self._writes() or monotonic() - at > _SAME_ENTRY:
            try:
                self._texts |= self._secrets.ask([name])
            except RunHalted as halt:
                self._halt(halt)
                raise
            self._asked[name] = monotonic(), self._writes()
        return self._texts[name]

    def __contains__(self, name: object) -> bool:
        return name in self._texts

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)
