"""A call, and the interface of a request format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from evoskill.model.requests.body import Fields
from evoskill.model.requests.result import Result, judge

FRAME = "SOCKET"
"""The method of a WebSocket frame."""


@dataclass(frozen=True)
class Request:
    """What a format is shown. `fields` include those of the documents inside other fields."""

    method: str
    path: str
    fields: Fields
    headers: Fields = field(default_factory=dict)
    """By their names in lower case."""


@dataclass(frozen=True)
class Call:
    """One thing that a request asks for. A batch has several."""

    operation: str
    """What the format says is to be done. Empty where the method and the path say it all."""
    arguments: Fields
    """The request's fields that belong to this call, without the envelope."""
    reads: bool = False
    """The protocol says that it changes nothing."""
    writes: bool = False
    """The protocol says that it changes something, whatever it is called."""
    words: str = ""
    """What it is called, if `operation` does not say: the fields behind a hash."""
    ref: str = ""
    """The id by which a reply says that it answers this call."""


class Format:
    """A way of putting calls into a request. A subclass overrides what its protocol defines."""

    rank: ClassVar[int] = 0
    """Formats are asked from the lowest rank up, and the first that knows a request reads it."""
    headers: ClassVar[tuple[str, ...]] = ()
    """The request headers that it needs, in lower case. No other is kept."""

    def unpack(self, text: str, content_type: str) -> dict[str, str] | None:
        """The fields of a body or a frame that is neither a form nor JSON, if it is of this format.

        `content_type` is that of a reply, and empty for a request or a frame.
        """
        return None

    def calls(self, request: Request) -> list[Call] | None:
        """None if the request is not of this format."""
        return None

    def results(self, calls: Sequence[Call], reply: Fields, sent: Fields) -> list[Result]:
        """What the reply's structure says of the calls that write. `sent` are their arguments."""
        return [judge(reply, sent)]

    def own(self, calls: Sequence[Call], reply: Fields) -> dict[str, str]:
        """The reply without its answers to the calls that only read, which come and go."""
        return dict(reply)

    def answers(self, call: Call, frame: Fields) -> bool:
        """Whether a frame that a socket received is the reply to a call that has a `ref`."""
        return frame.get("id") == call.ref
