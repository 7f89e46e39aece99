"""Stand-ins for hosts: an exported skill names none, and an import says where each one is."""

import re
from collections.abc import Mapping

from evoskill.errors import InputError
from evoskill.model.skill import Skill
from evoskill.model.urls import desktop_app
from evoskill.store.exchange.format import as_origin
from evoskill.store.exchange.walk import rewrite, texts

MAIN = "app"
STAND_IN = re.compile(r"(?:https://)?\b(app(?:-\d+)?)\.invalid\b")
_ORIGIN = re.compile(r"(?i)https?://[\w.:\[\]-]+")


def origins_of(skill: Skill) -> list[str]:
    """Where it acts: its own origin first."""
    opened = (_ORIGIN.match(step.value) for step in skill.steps if step.kind == "navigate")
    named = [skill.origin, *(step.origin for step in skill.steps), *(m[0] for m in opened if m)]
    return [
        origin for origin in dict.fromkeys(named) if "://" in origin and not desktop_app(origin)
    ]


class HostPlaceholders:
    """One for all the skills of an export, so that a host has the same stand-in in each."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        """By origin."""

    def meet(self, skill: Skill) -> None:
        for origin in origins_of(skill):
            number = len(self.names) + 1
            self.names.setdefault(origin, f"{MAIN}-{number}" if number > 1 else MAIN)

    def hide(self, text: str) -> str:
        forms = {}
        for origin, name in self.names.items():
            address = origin.partition("://")[2].lower()
            forms[origin.lower()] = f"https://{name}.invalid"
            for host in (address, re.sub(r":\d+$", "", address)):
                if re.search("[.:]", host):  # a host of one word, such as "shop", is also a word
                    forms.setdefault(host, f"{name}.invalid")
        if not forms:
            return text
        either = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
        pattern = rf"(?<![A-Za-z0-9.@-])(?:{either})(?![A-Za-z0-9-]|\.[A-Za-z0-9])"
        return re.sub(pattern, lambda found: forms.get(found[0].lower(), ""), text, flags=re.I)


def parse_origins(given: list[str]) -> dict[str, str]:
    """Each is `URL` for the main stand-in, or `NAME=URL`."""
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
    """The skill for the origins that stand-ins stand for. A real origin gives way to the main."""
    wanted = {name for _, text in texts(skill) for name in STAND_IN.findall(text)}
    if missing := sorted(wanted - origins.keys()):
        option = "URL" if missing[0] == MAIN else f"{missing[0]}=URL"
        raise InputError(
            f"its host was replaced by {missing[0]}.invalid: say where that application is, "
            f"with --origin {option}"
        )

    def real(found: re.Match[str]) -> str:
        origin = origins.get(found[1], found[0])
        return origin if "://" in found[0] else origin.rpartition("://")[2]

    if MAIN in origins and "://" in skill.origin and not STAND_IN.match(skill.origin):
        skill = skill.but(origin=origins[MAIN])
    return rewrite(
        skill, lambda _, text: STAND_IN.sub(real, text), lambda key: STAND_IN.sub(real, key)
    )
