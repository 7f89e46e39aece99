"""Origins and path patterns."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from evoskill.model import template
from evoskill.model.template import Values

_ID = re.compile(r"\d+|(?=.*\d)[0-9a-fA-F-]{8,}|(?=(?:.*\d){3})[\w-]{6,}|" + template.OPAQUE_ID)
_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    if not parts.hostname:
        return f"{parts.scheme}:" if parts.scheme else ""
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    usual = parts.port in (None, _DEFAULT_PORTS.get(parts.scheme))
    return f"{parts.scheme}://{host}" + ("" if usual else f":{parts.port}")


def desktop_app(url: str | None) -> str:
    """The NAME of `desktop://NAME`, and nothing for any other address."""
    parts = urlsplit(url or "")
    return parts.hostname or "" if parts.scheme == "desktop" else ""


def is_application(url: str) -> bool:
    """As opposed to a blank or an error page."""
    return url.startswith(("http", "file", "desktop://"))


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return re.fullmatch(r"(.+\.)?localhost|::1|127(\.\d+){3}", host) is not None


def path_of(url: str) -> str:
    """The decoded path, with the route of an application that keeps it after `#/`."""
    parts = urlsplit(url)
    routed = parts.fragment.startswith(("/", "!/"))
    route = "#" + parts.fragment.partition("?")[0] if routed else ""
    return unquote((parts.path or "/") + route)


def query_of(url: str) -> dict[str, str]:
    parts = urlsplit(url)
    return dict(parse_qsl(f"{parts.query}&{parts.fragment.partition('?')[2]}"))


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def path_pattern(url: str, values: Values | None = None) -> str:
    """The path as a template, in which a whole segment may be a value or an id."""

    def segment(text: str) -> str:
        general = template.generalise(text, values or {})
        if len(template.parse(general)) == 1 and template.names(general):
            return general
        if "⟦" in text:
            return template.ANYTHING
        return template.ID if is_id(text) else template.literal(text)

    return "/".join(map(segment, path_of(url).split("/")))


def path_fits(pattern: str, url: str, values: Values) -> bool:
    wanted, seen = pattern.rstrip("/").split("/"), path_of(url).rstrip("/").split("/")
    return len(wanted) == len(seen) and all(
        template.matches(a, b, values) for a, b in zip(wanted, seen, strict=True)
    )


def rebase(url: str, origin: str) -> str:
    parts = urlsplit(url)
    return origin + parts._replace(scheme="", netloc="").geturl()
