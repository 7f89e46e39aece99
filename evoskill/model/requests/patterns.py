"""How a setting names requests: "POST /orders/*", "/orders/*" or "POST /rpc order.list"."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from evoskill.model import template
from evoskill.model.requests.call import FRAME
from evoskill.model.urls import path_of
from evoskill.model.write import Write, WriteSpec

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "MERGE", FRAME)


@dataclass(frozen=True)
class RequestPattern:
    """A method, a path and an operation, each of which may have `*` in it."""

    method: str
    path: str
    operation: str

    @classmethod
    def parse(cls, text: str) -> "RequestPattern":
        """Raises ValueError for a text that could name no request."""
        words = text.split()
        has_method = len(words) > 1 and not words[0].startswith("/")
        method, rest = (words[0].upper(), words[1:]) if has_method else ("*", words)
        is_known = any(fnmatchcase(known, method) for known in _METHODS)
        if not (is_known and rest and rest[0].startswith(("/", "*"))) or "?" in rest[0]:
            raise ValueError(
                f'{text!r} is not a method, a path and perhaps an operation, as "POST /rpc '
                'order.list" is. A path starts with / or *, and has no host and no query'
            )
        return cls(method, rest[0], " ".join(rest[1:]))

    def fits(self, method: str, path: str, names: Iterable[str]) -> bool:
        """Only a pattern that says GET fits one, or every page would be a write."""
        return (
            (self.method == "GET" if method == "GET" else fnmatchcase(method, self.method))
            and fnmatchcase(path.rstrip("/") or "/", self.path.rstrip("/") or "/")
            and (not self.operation or any(fnmatchcase(name, self.operation) for name in names))
        )


class NamedRoles:
    """The settings `reads` and `writes`. Where both name a request, it is a write."""

    def __init__(self, reads: Sequence[str] = (), writes: Sequence[str] = ()) -> None:
        self._reads = [RequestPattern.parse(text) for text in reads]
        self._writes = [RequestPattern.parse(text) for text in writes]

    def is_write(self, write: Write) -> bool:
        """Whether any of its calls is named."""
        return any(_named(self._writes, write))

    def is_read(self, write: Write) -> bool:
        """Whether all of its calls are named."""
        named = bool(self._reads) and all(_named(self._reads, write))
        return named and not write.is_partial and not self.is_write(write)

    def excuses(self, spec: WriteSpec) -> bool:
        """Whether a write that a skill declares has since been named as a read."""
        said = (spec.method, template.show(spec.path), [spec.action, *spec.action.split()])
        is_named = [any(p.fits(*said) for p in own) for own in (self._reads, self._writes)]
        return is_named == [True, False]


def _named(patterns: Sequence[RequestPattern], write: Write) -> list[bool]:
    path = path_of(write.url)
    calls = write.call_names if patterns else []
    return [any(p.fits(write.method, path, names) for p in patterns) for names in calls]
