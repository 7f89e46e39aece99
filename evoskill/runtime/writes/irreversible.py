"""Writes that are known to be irreversible, whatever their wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from evoskill.model import template
from evoskill.model.urls import path_of
from evoskill.model.write import Write, WriteSpec


@dataclass(frozen=True)
class IrreversibleWrites:
    """The irreversible writes of the library's skills, and those that the user has named."""

    specs: Sequence[WriteSpec] = ()
    patterns: Sequence[str] = ()
    """The setting `irreversible_writes`: globs such as "POST /orders/*" or "/orders/*"."""

    def includes(self, write: Write) -> bool:
        request = f"{write.method} {path_of(write.url)}"
        if any(fnmatchcase(request, p) or fnmatchcase(request, f"* {p}") for p in self.patterns):
            return True
        return any(spec.is_like(write) for spec in self.specs)

    @property
    def paths(self) -> list[str]:
        """Globs that cover the path of every such write."""
        paths = {pattern.rpartition(" ")[2] for pattern in self.patterns}
        for spec in self.specs:
            parts = template.parse(spec.path)
            paths.add("".join(p if isinstance(p, str) and p.isascii() else "*" for p in parts))
        return sorted(paths)
