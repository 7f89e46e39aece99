"""Placeholders for hosts: an exported skill names none, and an import says where each one is."""

import re
from collections.abc import Mapping

from evoskill.errors import InputError
from evoskill.model.skill import Skill
from evoskill.model.urls import desktop_app
from evoskill.store.exchange.format import as_origin
from evoskill.store.exchange.walk import rewrite, texts

MAIN = "app"
PLACEHOLDER = re.compile(r"(?:https://)?\b(app(?:-\d+)?)\.invalid\b")
_ORIGIN = re.compile(r"(?i)https?://[\w.:\[\]-]+")


def origins_of(skill: Skill) -> list[str]:
    """The web origins on which the skill acts, its own first."""
    opened = (_ORIGIN.match(step.value) for step in skill.steps if step.kind == "navigate")
    named = [skill.origin, *(step.origin for step in skill.steps), *(m[0] for m in opened if m)]
    return [
        origin for origin in dict.fromkeys(named) if "://" in origin and not desktop_app(origin)
    ]


class HostPlaceholders:
    """The placeholders of one export, so that a host has the same one in every skill."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        """Each origin's placeholder: "app", "app-2" and so on."""

    def add_hosts_of(self, skill: Skill) -> None:
        for origin in origins_of(skill):
            number = len(self.names) + 1
            self.names.setdefault(origin, f"{MAIN}-{number}" if number > 1 else MAIN)

    def hide(self, text: str) -> str:
        """The text with each known origin and host replaced by its placeholder."""
        forms = {}
        for origin, name in self.names.items():
            address = origin.partition("://")[2].lower()
            forms[origin.lower()] = f"https://{name}.invalid"
            for host in (address, re.sub(r":\d+$", "", address)):
                if re.search("[.:]", host):  # a host of one word, such as "shop", is also a word
                    forms.setdefault(host, f"{name}.invalid")
        if not forms:
            return text
        alternatives = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
        pattern = rf"(?<![A-Za-z0-9.@-])(?:{alternatives})(?![A-Za-z0-9-]|\.[A-Za-z0-9])"
        return re.sub(pattern, lambda found: forms.get(found[0].lower(), ""), text, flags=re.I)


def parse_origins(given: list[str]) -> dict[str, str]:
    """The origins by placeholder. Each text is `NAME=URL`, or `URL` for the main placeholder."""
    origins = {}
    for text in given:
        named = re.fullmatch(r"(app(?:-\d+)?)(?:\.invalid)?=(.*)", text)
        name, url = named.groups() if named else (MAIN, text)
        address = _ORIGIN.match(url)
        try:
            origins[name] = as_origin(address[0] if address and "@" not in url else url)
        except ValueError as error:
            raise InputError(f"--origin: {error}") from None
    return origins


def localise(skill: Skill, origins: Mapping[str, str]) -> Skill:
    """The skill with its placeholders replaced by `origins`.

    If its own origin is a real one, the main origin replaces that too.
    """
    wanted = {name for _, text in texts(skill) for name in PLACEHOLDER.findall(text)}
    if missing := sorted(wanted - origins.keys()):
        option = "URL" if missing[0] == MAIN else f"{missing[0]}=URL"
        raise InputError(
            f"its host was replaced by {missing[0]}.invalid: say where that application is, "
            f"with --origin {option}"
        )

    def real_host(found: re.Match[str]) -> str:
        origin = origins.get(found[1], found[0])
        return origin if "://" in found[0] else origin.rpartition("://")[2]

    if MAIN in origins and "://" in skill.origin and not PLACEHOLDER.match(skill.origin):
        skill = skill.but(origin=origins[MAIN])
    return rewrite(
        skill,
        lambda _, text: PLACEHOLDER.sub(real_host, text),
        lambda key: PLACEHOLDER.sub(real_host, key),
    )
