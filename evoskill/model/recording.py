"""The pages and replies that a run saw."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Exchange:
    method: str
    url: str
    status: int
    content_type: str = ""
    location: str = ""
    body: bytes = b""
    asset: bool = False
    """A script, style sheet, font or image: the same for every run."""

    action: str = ""
    """`Write.action` of its request, which tells apart the calls to one address."""
    is_write: bool = False
    """It changed something, so pages after it may differ from those before."""

    @property
    def is_text(self) -> bool:
        return any(kind in self.content_type for kind in ("text/", "json", "javascript", "xml"))
