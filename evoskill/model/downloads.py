"""What a downloaded file is by its content, which tells a report from an error page."""

import re

HEAD = 4096
"""Bytes that are enough to tell."""
_SIGNS = {
    "pdf": rb"%PDF",
    "archive": rb"PK\x03\x04|\x1f\x8b",
    "binary": rb"(?!\xff\xfe|\xfe\xff).*?[\x00-\x08]",
    "html": rb"(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body|title|meta|h1"
    rb"|div|p|script|form)[\s>]",
    "xml": rb"<",
    "json": rb'\{\s*["}]|\[\s*["{\[\]\d]',
    "table": rb"[^\r\n]*[,;\t|]",
    "text": rb".",
}
# What a server sends in place of a file, with the endings of files that really are such.
_ERRORS = {
    "html": (), "empty": (), "json": (".json",), "xml": (".xml", ".svg"),
    "text": (".txt", ".log", ".md"),
}  # fmt: skip
_HTML_FILES = (".html", ".htm", ".xls", ".doc")


def type_of(head: bytes) -> str:
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    return next((k for k, sign in _SIGNS.items() if re.match(sign, start, re.I | re.S)), "empty")


def looks_like_error(name: str, found: str, expected: str) -> bool:
    """Whether a file of the type `found` is rather an error than the `expected` kind of file."""
    if not expected:
        return found == "html" and not name.lower().endswith(_HTML_FILES)
    return found != expected and found in _ERRORS and not name.lower().endswith(_ERRORS[found])
