"""The pages and replies that a run saw."""

import re
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import islice

from evoskill.model.requests.body import codec_of
from evoskill.model.requests.identity import without_counters
from evoskill.model.requests.names import names_secret
from evoskill.model.write import Write

OPENED, RECEIVED = "OPENED", "RECEIVED"
"""The methods of a socket's start and of a frame from the server. A sent frame has `FRAME`."""
STORED = "STORED"
"""The method of what the browser held for an origin at the start: storage, cookies, locale."""
_MAX_ARGUMENTS, _MAX_ARGUMENT = 200, 300
_TEXT_AS_BYTES = "text/plain; frame=binary"
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w-]+)""", re.I)
_META = re.compile(rf"<meta\b[^>]*?{_CHARSET.pattern}", re.I)


@dataclass(frozen=True)
class Exchange:
    """A request with its reply, or one event of a socket. A body of text is kept in UTF-8."""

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
    headers: tuple[tuple[str, str], ...] = ()
    """Those of the reply that a page may act on, apart from its type and location."""
    socket: int = 0
    """Equal for the events of one socket, and 0 for a request."""
    sent: str = ""
    """The body of a request that stands in for a socket's frames."""
    arguments: tuple[tuple[str, str], ...] = ()
    """Those of its request, which tell apart the calls of one operation."""

    @property
    def payload(self) -> str | bytes:
        """A frame as the page has it."""
        is_string = self.is_text and self.content_type != _TEXT_AS_BYTES
        return self.body.decode(errors="replace") if is_string else self.body

    @property
    def is_binary_frame(self) -> bool:
        return bool(self.socket) and (self.content_type == _TEXT_AS_BYTES or not self.is_text)

    @property
    def charset(self) -> str:
        """That in which a page came, and so sends its forms."""
        return self._named_charset if "html" in self.content_type else "utf-8"

    def in_utf_8(self) -> "Exchange":
        """The browser gives a text decoded, or as it came if it has had to keep a copy."""
        if not self.is_text or _is_utf_8(self.body):
            return self
        text = self.body.decode(codec_of(self._named_charset), errors="replace")
        return replace(self, body=text.encode())

    @property
    def _named_charset(self) -> str:
        head = self.body[:4096].decode(errors="replace")
        named = _CHARSET.search(self.content_type) or _META.search(head)
        return named[1] if named and codec_of(named[1]) != "utf-8" else "utf-8"

    @property
    def codec(self) -> str:
        return codec_of(self.charset)

    @property
    def is_text(self) -> bool:
        return any(kind in self.content_type for kind in ("text/", "json", "javascript", "xml"))


def call_arguments(write: Write) -> tuple[tuple[str, str], ...]:
    """The short arguments of a request, without its tokens and counters."""
    given = without_counters(write.arguments).items()
    kept = ((k, v) for k, v in given if len(v) <= _MAX_ARGUMENT and not names_secret(k))
    return tuple((name, _hashed_if_code(text)) for name, text in islice(kept, _MAX_ARGUMENTS))


def _hashed_if_code(text: str) -> str:
    """A key may be given by its position, and so have no name that tells."""
    is_code = re.fullmatch(r"(?=.*[A-Za-z]\d)[\w+/=.~-]{20,}", text, re.A)
    return sha256(text.encode()).hexdigest()[:12] if is_code else text


def _is_utf_8(data: bytes) -> bool:
    return len(data.decode(errors="ignore").encode()) == len(data)


def frame_exchange(
    method: str, url: str, socket: int, payload: str | bytes, action: str = ""
) -> Exchange:
    if isinstance(payload, str):
        kind, body = "text/plain", payload.encode(errors="replace")
    else:
        kind, body = _TEXT_AS_BYTES if _is_utf_8(payload) else "application/octet-stream", payload
    return Exchange(method, url, 200, kind, body=body, action=action, socket=socket)
