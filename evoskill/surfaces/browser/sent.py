"""A request as a `Write`: with its whole body, in the charset of the form that sent it."""

import base64
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from evoskill.model.requests.body import codec_of, read_body
from evoskill.model.write import Write

_BOUNDARY = re.compile(r'multipart/form-data.*boundary="?([^";]+)', re.I)
_FORM = "application/x-www-form-urlencoded"


def content_type(headers: Mapping[str, str]) -> str:
    return next((value for name, value in headers.items() if name.lower() == "content-type"), "")


def body_in(request: dict[str, Any]) -> bytes | None:
    """Of a request as CDP describes it. None if it has a body that CDP does not give."""
    entries = request.get("postDataEntries", [])
    body = b"".join(base64.b64decode(entry.get("bytes", "")) for entry in entries)
    is_whole = all("bytes" in entry for entry in entries) and (
        bool(entries) or not request.get("hasPostData")
    )
    # All that is left out of a multipart body is the content of files on disk.
    return (
        body if is_whole or (body and _BOUNDARY.match(content_type(request["headers"]))) else None
    )


def _without_files(body: bytes, kind: str) -> bytes:
    """Only a file's name is read, so its size must not count against the limit on a body."""
    if not (found := _BOUNDARY.match(kind)):
        return body
    boundary = f"\r\n--{found[1]}".encode()
    parts = (part.partition(b"\r\n\r\n") for part in body.split(boundary))
    return boundary.join(
        head + gap + (b"" if b'; filename="' in head else content) for head, gap, content in parts
    )


class Forms:
    """Knows the charset of the form that was submitted last. Scripts always send UTF-8."""

    def __init__(self) -> None:
        self._path, self._charset = "", "utf-8"

    def submitted(self, _: object, message: dict[str, Any]) -> None:
        self._path = urlsplit(message["action"]).path
        self._charset = codec_of(message["charset"])

    def write_of(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None, is_page: bool
    ) -> Write:
        """With `body` None, the write says that it could not be read."""
        address = urlsplit(url)
        by_form = is_page and (method == "POST" or address.path == self._path)
        charset = self._charset if by_form else "utf-8"
        kept = _without_files(body or b"", content_type(headers))
        write = Write.of(method, url, headers, kept, charset)
        if method == "GET" and charset != "utf-8":
            query = read_body("", _FORM, address.query.encode(), charset).fields
            decoded = {f"?{name}": value for name, value in query.items() if value}
            write = write.but(fields=decoded)
        return write.but(truncated=write.truncated or body is None)
