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
    """The setting `irreversible_writes`: globs such as "/orders/*" or "POST /rpc order.pay"."""

    def includes(self, write: Write) -> bool:
        request = f"{write.method} {path_of(write.url)}"
        said = [request, *(f"{request} {name}" for own in write.call_names for name in own)]
        # Only a pattern that says GET fits one, or every page would be a write.
        globs = [p for p in self.patterns if write.method != "GET" or p.startswith("GET ")]
        if any(fnmatchcase(s, p) or fnmatchcase(s, f"* {p}") for p in globs for s in said):
            return True
        return any(spec.is_like(write) for spec in self.specs)

    @property
    def paths(self) -> list[str]:
        """Globs that cover the path of every such write."""
        paths = {
            next((word for word in pattern.split() if word.startswith("/")), "*")
            for pattern in self.patterns
        }
        for spec in self.specs:
            parts = template.parse(spec.path)
            paths.add("".join(p if isinstance(p, str) and p.isascii() else "*" for p in parts))
        return sorted(paths)
